"""What becomes of a profile when its process outlives `lapse run`."""

import os
import re
import shutil

from support import FRAMES, LAPSE, LINK_FLAGS, MS, SOURCE, Case, calls
from support import wait_until, warnings, zones

DAEMON = SOURCE / "tests" / "programs" / "daemon.c"


class Daemons(Case):
    def setUp(self):
        super().setUp()
        self.call(LAPSE, "cc", os.environ["CC"], *LINK_FLAGS, "-O1", DAEMON, "-o", "daemon")
        (self.folder / "d").mkdir()
        self.addCleanup((self.folder / "go").touch)

    def finished_report(self, source):
        (self.folder / "go").touch()
        wait_until(lambda: any((self.folder / source).rglob("[!.]*.lapse")))

        def has_finished():
            report = self.report(source)
            states = {process["state"] for process in report["processes"]}
            return "finish" in calls(report) and "running" not in states and report

        return wait_until(has_finished)

    def test_later_work_and_later_workers_are_kept_and_timed_in_the_users_folder(self):
        self.call(LAPSE, "run", "./daemon", LAPSE_DIR="d")
        report = self.finished_report("d")
        self.assertEqual((calls(report)["serve"], calls(report)["start"]), (20, 1))
        self.assertGreater(zones(report)["serve"]["total"], 50 * MS)
        self.assertNotIn("ticker-stopped", warnings(report))

    def test_so_is_a_program_that_a_script_starts_later(self):
        script = "(until [ -e go ]; do sleep 0.02; done; ./daemon) >/dev/null 2>&1 &"
        done = self.call(LAPSE, "run", "sh", "-c", script, LAPSE_DIR="d")
        self.assertIn("(sh) is still running", done.stderr)
        self.assertEqual(calls(self.finished_report("d"))["serve"], 20)

    def test_without_that_folder_it_is_named_and_no_later_run_removes_its_work(self):
        states = [process["state"] for process in self.profile("./daemon")["processes"]]
        self.assertEqual(states.count("running"), 1)
        kept = re.search(r"daemon\) is still running.\n.* goes to (\S+),", self.ran.stderr)[1]
        self.addCleanup(shutil.rmtree, kept)
        self.assertNotIn(kept, self.call(LAPSE, "run", "true").stderr)
        self.assertEqual(calls(self.finished_report(kept))["serve"], 20)


class Others(Case):
    def test_a_child_that_lapse_inherited_is_not_the_programs(self):
        script = f"(sleep 1 >/dev/null 2>&1) & exec {LAPSE} run true"
        self.assertNotIn("still running", self.call("sh", "-c", script).stderr)

    def test_an_orphan_that_ends_leaves_no_zombie(self):
        script = "(sleep 0.05 & echo $! >pid); while [ -e /proc/$(cat pid) ]; do sleep 0.02; done"
        self.assertNotIn("still running", self.call(LAPSE, "run", "sh", "-c", script).stderr)

    def test_the_profile_of_a_killed_run_stays_and_is_named_once(self):
        # Any other run on this machine could be the one that names it.
        program = f"sh -c 'echo $LAPSE_DIR; exec {FRAMES} obeys \"own clock\"'"
        script = f"mount -t tmpfs none /dev/shm; exec {LAPSE} run {program}"
        run = self.start(*self.in_own_mounts(script))
        left = run.stdout.readline().strip()
        self.assertEqual(run.stdout.readline(), "ready\n")
        with open(f"/proc/{run.pid}/ns/mnt") as mounts, open(f"/proc/{run.pid}/ns/user") as users:
            run.kill()
            run.wait()
            here = f"/proc/{os.getpid()}/fd"
            inside = ["nsenter", "--preserve-credentials", f"--mount={here}/{mounts.fileno()}"]
            inside += [f"--user={here}/{users.fileno()}", LAPSE]
            wait_until(lambda: left in self.call(*inside, "run", "true").stderr)
            run.stdin.close()
            self.assertNotIn(left, self.call(*inside, "run", "true").stderr)
            self.assertNotIn("no zones", self.call(*inside, "report", left).stdout)

    def test_with_the_users_folder_a_killed_run_is_read_there(self):
        run = self.start(LAPSE, "run", FRAMES, "obeys", "own clock", LAPSE_DIR=".")
        self.assertEqual(run.stdout.readline(), "ready\n")
        run.kill()
        run.wait()
        self.call(LAPSE, "run", "true", LAPSE_DIR=".")
        self.assertNotEqual(calls(self.report(".")), {})
