"""lapse run with perf_event_open: CPU time adds up, and the program behaves as without lapse."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import (
    FIGURES,
    LAPSE,
    MS,
    SOURCE,
    Case,
    calls,
    limit,
    needs_root,
    not_sanitized,
    wait_until,
    warnings,
)

COMPILER = ["gcc", "-O1", "-D_GNU_SOURCE", "-pthread"]
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
AS_USER = NOBODY if os.geteuid() == 0 else []


def own(report, name):
    return sum(zone["self"] for zone in report["zones"] if zone["name"] == name)


def whole(report):
    return sum(zone["self"] for zone in report["zones"])


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[-1][0]


class Sampled(Case):
    """Runs lapse as an ordinary user, for whom the kernel drops samples in its own code."""

    @classmethod
    def setUpClass(cls):
        tools = tempfile.TemporaryDirectory()
        cls.addClassCleanup(tools.cleanup)
        os.chmod(tools.name, 0o755)
        cls.lapse = shutil.copy(LAPSE, tools.name)
        cls.program = f"{tools.name}/consuming"
        cls.source = SOURCE / "tests/programs/consuming.c"
        subprocess.run([*COMPILER, cls.source, "-o", cls.program], check=True)
        trial = [*AS_USER, cls.lapse, "run", "--engine=sample", cls.program]
        said = subprocess.run(trial, capture_output=True, text=True, cwd=tools.name).stderr
        if "perf_event_open" in said or "sampled-by-signal" in said:
            raise unittest.SkipTest("the system denies perf_event_open")

    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)

    def command(self, *words, options=(), user=AS_USER):
        return [*user, self.lapse, "run", "-o", "run.lapse", *options, "--", *words]

    def sample(self, *words, options=(), user=AS_USER, **keywords):
        (self.folder / "run.lapse").unlink(missing_ok=True)
        self.ran = self.call(*self.command(*words, options=options, user=user), **keywords)
        return self.report()

    def assert_near(self, ns, expected_ns, part=0.1):
        self.assertAlmostEqual(ns, expected_ns, delta=part * expected_ns)

    def assert_adds_up(self, report):
        """To the account that the program printed just before its end."""
        user, kernel = map(int, self.ran.stdout.split()[-2:])
        self.assertAlmostEqual(whole(report), user + kernel, delta=0.03 * (user + kernel) + 10 * MS)
        self.assertNotIn("samples-lost", warnings(report))
        return user, kernel


@not_sanitized
class Accounts(Sampled):
    def test_user_time_is_sampled_at_either_pace(self):
        for options in [], ["--rate=500"]:
            report = self.sample(self.program, "computes", options=options)
            _, kernel = self.assert_adds_up(report)
            self.assert_near(own(report, "compute"), 300 * MS, 0.2)
            self.assertLess(own(report, "(kernel)"), kernel + 5 * MS)
            self.assert_near(report["samples"], 150 if options else 1200, 0.2)

    def test_kernel_time_goes_to_the_thread_that_used_it(self):
        for user in {tuple(AS_USER), ()}:
            report = self.sample(self.program, "reads_beside", user=user)
            self.assert_adds_up(report)
            self.assert_near(own(report, "compute"), 300 * MS, 0.2)
            options = ["--format=folded", "--threads", "-o", "-"]
            folded = self.call(LAPSE, "export", "run.lapse", *options).stdout
            kernel = {True: 0, False: 0}
            for stack, ns in (line.rsplit(" ", 1) for line in folded.splitlines()):
                kernel["reader" in stack] += int(ns) * stack.endswith("(kernel)")
            self.assert_near(kernel[True], 300 * MS, 0.25)
            self.assertLess(kernel[False], 45 * MS)

    def test_user_time_without_samples_is_not_called_the_kernels(self):
        report = self.sample(self.program, "computes", options=["--rate=1"])
        _, kernel = self.assert_adds_up(report)
        self.assertLess(own(report, "(kernel)"), kernel + 5 * MS)
        self.assert_near(own(report, "(unsampled)"), 300 * MS, 0.2)

    def test_a_child_that_nobody_waits_for(self):
        report = self.sample(self.program, "ignores_children")
        self.assert_near(whole(report), 300 * MS, 0.2)
        self.assert_near(own(report, "compute"), 100 * MS, 0.2)
        self.assertGreater(own(report, "(kernel)"), 100 * MS)

    def test_a_child_that_outlives_the_program(self):
        run = self.start(*self.command(self.program, "leaves_survivor"))
        self.assertEqual(run.wait(), 0)
        self.assertIn("is still running", run.communicate()[1])
        report = self.report()
        self.assertEqual([p["state"] for p in report["processes"]], ["exited", "running"])
        self.assert_near(whole(report), 300 * MS)
        self.assert_near(own(report, "(kernel)"), 200 * MS, 0.3)

    def test_exec_in_a_thread_with_an_empty_environment(self):
        report = self.sample(self.program, "execs_in_thread")
        self.assert_adds_up(report)
        self.assert_near(own(report, "compute"), 400 * MS, 0.2)
        self.assertEqual([p["state"] for p in report["processes"]], ["exited"])

    def test_short_threads_share_rows(self):
        report = self.sample(self.program, "starts_threads", 10000)
        self.assert_adds_up(report)
        self.assertEqual(sum(thread["count"] for thread in report["threads"]), 10001)
        self.assertLess(len(report["threads"]), 600)
        self.assertGreater(own(report, "compute"), 100 * MS)

    def test_short_processes_share_rows(self):
        report = self.sample(self.program, "starts_processes", 1500)
        self.assert_adds_up(report)
        self.assertLess(len(report["processes"]), 300)
        self.assertLess(len(report["threads"]), 800)
        self.assertGreater(own(report, "compute"), 15 * MS)

    def test_work_in_step_with_the_period(self):
        report = self.sample(self.program, "keeps_step", options=["--rate=1000"])
        quarter, rest = own(report, "first_quarter"), own(report, "other_quarters")
        self.assertAlmostEqual(quarter / (quarter + rest), 0.25, delta=0.09)

    def test_little_locked_memory_and_few_descriptors(self):
        def before():
            limit(resource.RLIMIT_MEMLOCK, 0)()
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 64 + 4 * os.cpu_count()))

        report = self.sample(self.program, "computes", options=["--rate=200"], before=before)
        self.assert_near(own(report, "compute"), 300 * MS, 0.2)
        self.sample(self.program, "prints_file_limit", before=before)
        self.assertEqual(self.ran.stdout.split()[0], "16")


@not_sanitized
class Hosts(Sampled):
    def start_taking_turns(self, *options):
        run = self.start(*self.command(self.program, "takes_turns", options=options))
        self.assertEqual(run.stdout.readline(), "computed\n")
        found = self.call("pgrep", "--oldest", "--parent", run.pid)
        return run, int(found.stdout)

    def take_turn(self, run):
        print(file=run.stdin, flush=True)
        self.assertEqual(run.stdout.readline(), "computed\n")

    def test_no_call_is_interrupted_or_cut_short(self):
        self.assertGreater(whole(self.sample(self.program, "waits")), 50 * MS)

    def test_its_own_signals_and_threads_that_block_all(self):
        self.assert_near(own(self.sample(self.program, "uses_signals"), "compute"), 150 * MS, 0.2)

    def test_stopped_continued_and_interrupted(self):
        run, pid = self.start_taking_turns()
        os.killpg(run.pid, signal.SIGSTOP)
        wait_until(lambda: state_of(pid) == state_of(run.pid) == "T")
        os.killpg(run.pid, signal.SIGCONT)
        self.take_turn(run)
        os.killpg(run.pid, signal.SIGINT)
        self.assertEqual(run.wait(), 128 + signal.SIGINT)
        self.assert_near(own(self.report(), "compute"), 200 * MS, 0.2)

    def test_a_killed_program_keeps_its_samples(self):
        run, pid = self.start_taking_turns()
        os.kill(pid, signal.SIGKILL)
        self.assertEqual(run.wait(), 128 + signal.SIGKILL)
        report = self.report()
        self.assertEqual([(p["state"], p["signal"]) for p in report["processes"]], [("killed", 9)])
        self.assert_near(own(report, "compute"), 100 * MS, 0.2)

    def test_the_program_outlives_a_killed_lapse(self):
        run, _ = self.start_taking_turns()
        run.kill()
        run.wait()
        self.take_turn(run)
        self.assertRegex(run.communicate()[0], r"^\d+ \d+\n$")

    def test_samples_that_are_not_read_in_time_are_counted(self):
        run, _ = self.start_taking_turns("--rate=10000")
        run.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of(run.pid) == "T")
        self.take_turn(run)
        self.take_turn(run)
        run.send_signal(signal.SIGCONT)
        self.take_turn(run)
        self.assertIn("samples-lost", run.communicate()[1])
        report = self.report()
        self.assert_near(report["samples"] + warnings(report)["samples-lost"], 4000, 0.25)
        self.assert_near(whole(report), 400 * MS)

    def test_a_loss_at_the_very_end_is_counted_too(self):
        run, pid = self.start_taking_turns("--rate=10000")
        run.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of(run.pid) == "T")
        self.take_turn(run)
        print("end", file=run.stdin, flush=True)
        wait_until(lambda: state_of(pid) == "Z")
        run.send_signal(signal.SIGCONT)
        self.assertEqual(run.wait(), 0)
        report = self.report()
        self.assert_near(report["samples"] + warnings(report)["samples-lost"], 2000, 0.25)
        self.assert_near(whole(report), 200 * MS)

    @needs_root
    def test_a_set_user_id_program_keeps_its_rights_and_is_named(self):
        if os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("the folder is mounted nosuid")
        # Only its group may run it, and it gains no more than an unused id.
        for source, name in (self.program, "privileged"), (shutil.which("id"), "id"):
            os.chown(shutil.copy(source, self.folder / name), 65533, 65534)
            (self.folder / name).chmod(0o4750)
        self.sample("./id", "-u")
        self.assertEqual(self.ran.stdout, "65533\n")
        report = self.sample("sh", "-c", "./privileged computes; true")
        self.assert_adds_up(report)
        self.assertRegex(self.ran.stderr, r"privileged.*\[not-sampled\]")

    def test_a_sanitized_program(self):
        self.call(*COMPILER, "-fsanitize=address", self.source, "-o", "checked")
        self.assert_near(own(self.sample("./checked", "computes"), "compute"), 300 * MS, 0.2)

    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_a_program_under_a_debugger(self):
        orders = ["-ex", "break compute", "-ex", "run computes", "-ex", "continue"]
        report = self.sample("gdb", "-nx", "-batch", "--readnever", *orders, self.program)
        self.assertRegex(self.ran.stdout, r"(?s)Breakpoint 1, .*exited normally")
        self.assert_near(own(report, "compute"), 300 * MS, 0.2)

    @unittest.skipUnless(shutil.which("gofmt"), "Go is not installed")
    def test_a_go_program(self):
        source = "package p\n" + "func f() { x := 1+2 }\n" * 5000
        report = self.sample("gofmt", input=source)
        self.assertEqual(self.ran.stdout, self.call("gofmt", input=source).stdout)
        self.assertGreater(report["samples"], 20)
        self.assertLess(own(report, "(unsampled)"), whole(report) / 2)


@not_sanitized
class Requests(Sampled):
    def test_the_title_is_the_users_command(self):
        command = ["env", "A=1", "true", "two words"]
        self.assertEqual([p["command"] for p in self.sample(*command)["processes"]], [command])

    def test_a_static_program_runs_once(self):
        (self.folder / "once.c").write_text('int main() { return mkdir("made", 0700); }')
        self.call("gcc", "-static", "-include", "sys/stat.h", "once.c", "-o", "once")
        self.sample("./once")

    def test_the_program_inherits_that_children_are_ignored(self):
        def ignore():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        command = ["grep", "SigIgn", "/proc/self/status"]
        self.sample(*command, before=ignore)
        self.assertEqual(self.ran.stdout, self.call(*command, before=ignore).stdout)

    def test_the_rate_has_a_range(self):
        for rate in 0, 20001, 10**12, "fast":
            self.assertIn("--rate", self.refusal("run", f"--rate={rate}", "true"))
        self.assertIn("no rate", self.refusal("run", "--rate=100", FIGURES))

    def test_a_script_gives_the_zones_of_what_it_starts_unless_samples_are_asked_for(self):
        (self.folder / "script").write_text(f"{FIGURES} known; true")
        report = self.sample("sh", "script", user=[])
        self.assertEqual((report["engine"], calls(report)["parse"]), ("zones", 3))
        report = self.sample("sh", "script", options=["--event=calls"], user=[])
        self.assertEqual(calls(report)["parse"], 3)
        report = self.sample("sh", "script", options=["--engine=sample"], user=[])
        self.assertEqual(report["engine"], "sample")

    def test_a_script_gives_its_zones_where_nothing_can_be_sampled(self):
        """Descriptors are too few for perf_event_open, and the copy of lapse has no agent."""
        (self.folder / "script").write_text(f"{FIGURES} known; true")
        few = limit(resource.RLIMIT_NOFILE, 32)
        self.assertEqual(calls(self.sample("sh", "script", user=[], before=few))["parse"], 3)
        self.assertNotIn("lapse:", self.ran.stderr)
        self.call(*self.command("true", options=["--engine=sample"]), status=2, before=few)
        self.assertEqual(warnings(self.sample("true", user=[], before=few)), {"no-zones": 1})
        self.assertIn("lapse:", self.ran.stderr)

    def test_each_repeated_run_has_its_own_time(self):
        self.call(LAPSE, "run", "--repeat=2", "-o", "runs/", self.program, "takes_turns")
        runs = [self.report(path) for path in (self.folder / "runs").iterdir()]
        self.assertEqual(len(runs), 2)
        for report in runs:
            self.assert_near(whole(report), 100 * MS, 0.2)

    def test_the_folder_for_zones_gets_samples_only_if_they_were_asked_for(self):
        (self.folder / "kept").mkdir()
        self.call(LAPSE, "run", "true", LAPSE_DIR="kept")
        self.assertEqual(list((self.folder / "kept").iterdir()), [])
        self.call(LAPSE, "run", "--engine=sample", self.program, "takes_turns", LAPSE_DIR="kept")
        self.assert_near(own(self.report("kept"), "compute"), 100 * MS, 0.2)
