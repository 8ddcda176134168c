"""lapse run: what passes through, and what is reported however the program ends."""

import contextlib
import os
import pty
import resource
import signal
import time
from pathlib import Path

from support import (
    BUILD,
    FIGURES,
    LAPSE,
    MS,
    PROCESSES,
    Case,
    calls,
    edge_calls,
    environment,
    limit,
    not_sanitized,
    not_thread_sanitized,
    program,
    wait_until,
    warnings,
    zones,
)


class PassingThrough(Case):
    def test_input_output_and_status(self):
        done = self.call(
            LAPSE, "run", "sh", "-c", "cat; echo own >&2; exit 7", input="in", status=7
        )
        self.assertEqual(done.stdout, "in")
        self.assertTrue(done.stderr.startswith("own\nsh -c"))

    def test_the_program_inherits_no_descriptor_and_no_blocked_signal(self):
        for look in ("ls /proc/self/fd", "grep -E ^Sig(Blk|Ign) /proc/self/status"):
            plain = self.call(*look.split()).stdout
            self.assertEqual(self.call(LAPSE, "run", "--", *look.split()).stdout, plain)

    def signals_seen(self, send, **variables):
        run = self.start(
            LAPSE, "run", "--", PROCESSES, "counts_signals", int(signal.SIGTERM), **variables
        )
        self.assertEqual(run.stdout.readline(), "ready\n")
        send(run.pid, signal.SIGTERM)
        seen, report = run.communicate()
        self.assertEqual(run.returncode, 0)
        self.assertIn("handler", report)
        return seen

    def test_a_signal_to_lapse_reaches_the_program(self):
        self.assertEqual(self.signals_seen(os.kill), "1\n")

    def test_a_signal_to_the_group_reaches_it_once(self):
        self.assertEqual(self.signals_seen(os.killpg), "1\n")

    def test_so_does_one_that_goes_to_each_process_in_turn_as_from_pkill(self):
        took = []

        def send_in_turn(pid, number):
            members = self.call("pgrep", "-g", pid).stdout.split()
            start = time.monotonic()
            for member in sorted(map(int, members), key=lambda member: member != pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(member, number)
                time.sleep(0.005)
            took.append(time.monotonic() - start)

        def seen_unless_the_sender_was_held_up():
            seen = self.signals_seen(send_in_turn)
            return took[-1] < 0.05 and seen

        self.assertEqual(wait_until(seen_unless_the_sender_was_held_up), "1\n")

    @not_sanitized
    def test_so_does_one_that_comes_before_lapse_has_run_again(self):
        self.assertEqual(self.signals_seen(os.killpg, LD_PRELOAD=program("libslow_fork.so")), "1\n")

    def test_ctrl_c_ends_the_program_and_still_reports(self):
        pid, terminal = pty.fork()
        if pid == 0:
            command = [LAPSE, "run", "--", PROCESSES, "counts_signals", str(int(signal.SIGUSR1))]
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execve(LAPSE, command, environment())
        screen = b""
        while b"ready" not in screen:
            screen += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        while b"waiting" not in screen.partition(b"killed by signal 2")[2]:
            screen += os.read(terminal, 4096)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 130)
        os.close(terminal)


class Endings(Case):
    def assert_shows_where_it_was(self, report):
        self.assertEqual(calls(report), {"outer": 1, "finished": 1, "inner": 1})
        self.assertEqual(report["threads"][0]["open"], ["outer", "inner"])
        # It slept after its last event, so only a witness of its death can count that.
        self.assertGreater(zones(report)["inner"]["self"], 45 * MS)
        self.assertRegex(self.ran.stderr, r"open in thread.*\n.* outer\n.* inner\n")

    def test_a_killed_program_shows_what_was_open(self):
        for cause in (signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT):
            report = self.profile(PROCESSES, "dies", int(cause), status=128 + cause)
            self.assert_shows_where_it_was(report)
            self.assertEqual(
                [(p["state"], p["signal"]) for p in report["processes"]], [("killed", cause)]
            )

    def test_underscore_exit(self):
        report = self.profile(PROCESSES, "dies", 0, status=3)
        self.assert_shows_where_it_was(report)
        self.assertEqual(report["processes"][0]["state"], "exited")

    def test_a_killed_grandchild_is_covered(self):
        report = self.profile("sh", "-c", f"{PROCESSES} dies 9; exit 0")
        self.assert_shows_where_it_was(report)
        self.assertIn(report["processes"][0]["state"], ("killed", "unknown"))

    def test_a_damaged_profile_does_not_take_the_others_with_it(self):
        damage = f'{PROCESSES} dies 0; for file in "$LAPSE_DIR"/*.lapse; do echo >"$file"; done'
        for own, status in ((0, 2), (7, 7)):
            report = self.profile(
                "sh", "-c", f"{damage}; {FIGURES} known; exit {own}", status=status
            )
            self.assertEqual(report["processes"][0]["command"][0], str(FIGURES))
            self.assertEqual(len(report["processes"]), 2 if own else 1)
            self.assertIn("the figures of 1 process are left out", self.ran.stderr)
            self.assertEqual(warnings(report), {"file-skipped": 1})
            self.call("rm", "-r", self.ran.stderr.split("`lapse report ")[1].split("`")[0])

    def test_a_wrapper_that_is_killed_is_reported(self):
        report = self.profile("sh", "-c", f"{FIGURES} known; kill -9 $$", status=137)
        self.assertEqual(
            [process["state"] for process in report["processes"]], ["exited", "killed"]
        )
        self.assertEqual(report["clock"], "supplied")

    def test_a_short_report_still_says_who_was_killed(self):
        script = f"{PROCESSES} dies 0; {PROCESSES} dies 0; exec {PROCESSES} dies 11"
        done = self.call(LAPSE, "run", "--top", 1, "sh", "-c", script, status=139)
        self.assertIn("was killed by signal 11", done.stderr)

    def test_more_processes_than_descriptors_all_have_their_end_seen(self):
        report = self.profile(
            PROCESSES, "forks_many", 100, before=limit(resource.RLIMIT_NOFILE, 50)
        )
        self.assertGreater(zones(report)["worker"]["total"], 100 * 490 * MS)
        self.assertLess(len(self.ran.stderr.splitlines()), 200)

    def test_all_children_add_up(self):
        report = self.profile("sh", "-c", f"{FIGURES} known & {FIGURES} known; wait")
        self.assertEqual((len(report["processes"]), calls(report)["parse"]), (2, 6))

    def test_a_program_without_zones_gets_its_time_and_the_reason(self):
        self.ran = self.call(LAPSE, "run", "--engine=zones", "-o", "run.lapse", "sleep", "0.05")
        report = self.report()
        self.assertGreater(report["elapsed"], 50 * MS)
        self.assertEqual((report["zones"], warnings(report)), ([], {"no-zones": 1}))
        self.assertRegex(self.ran.stderr, r"^sleep 0.05 +[\d.]+ m?s.*\n\n.*not linked with lapse")

    def test_a_program_that_cannot_start(self):
        self.assertIn("cannot run ./absent: No such file", self.refusal("run", "--", "./absent"))


class Files(Case):
    def test_a_bad_output_path_is_refused_before_the_program_runs(self):
        for path in ("absent/run.lapse", "/dev/null/"):
            self.assertIn("cannot save", self.refusal("run", "-o", path, "--", "echo", "ran"))

    def test_a_failed_save_loses_nothing(self):
        (self.folder / "out").mkdir()
        done = self.call(
            LAPSE, "run", "-o", "out/run.lapse", "sh", "-c", f"rmdir out; {FIGURES} known", status=2
        )
        kept = done.stderr.split("`lapse report ")[1].split("`")[0]
        self.assertEqual(calls(self.report(kept))["parse"], 3)
        self.call("rm", "-r", kept)

    def test_the_profile_is_private_and_nothing_else_is_left(self):
        self.profile("sh", "-c", f"echo $LAPSE_DIR; {FIGURES} known")
        self.assertFalse(Path(self.ran.stdout.strip()).exists())
        self.assertEqual([path.name for path in self.folder.iterdir()], ["run.lapse"])
        self.assertEqual((self.folder / "run.lapse").stat().st_mode & 0o777, 0o600)

    def test_a_run_clears_the_empty_folder_of_a_killed_one(self):
        run = self.start(LAPSE, "run", "sh", "-c", "echo $LAPSE_DIR; cat")
        left = Path(run.stdout.readline().strip())
        self.call(LAPSE, "run", "true")
        self.assertTrue(left.exists())
        run.kill()
        run.wait()
        wait_until(lambda: self.call(LAPSE, "run", "true") and not left.exists())

    def test_the_users_own_folder_gets_the_profile_too(self):
        self.call(LAPSE, "run", FIGURES, "known", LAPSE_DIR=".")
        self.assertEqual(calls(self.report("."))["parse"], 3)


class Demo(Case):
    @not_thread_sanitized
    def test_it_works_on_its_own_picture(self):
        report = self.profile(BUILD / "bin" / "thumbnails-zones")
        self.assertEqual(edge_calls(report)["make_thumbnails", "resize"], 40)
        self.assertEqual(zones(report)["decode"]["bytes"], 8 * 2400 * 1600 * 3)

    def test_it_takes_the_users_pictures(self):
        (self.folder / "my picture.ppm").write_bytes(b"P6 4 3 255\n" + bytes(range(36)))
        report = self.profile(
            BUILD / "bin" / "thumbnails-zones", "my picture.ppm", "run.lapse", status=2
        )
        self.assertEqual(zones(report)["decode"]["bytes"], 36)
        self.assertIn("cannot read run.lapse", self.ran.stderr)
