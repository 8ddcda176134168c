"""Sampling a process that is running already, and watching a run that is being sampled."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import test_top
from serving import ServingCase, in_own_namespaces
from support import LAPSE, MS, SOURCE, needs_root, not_thread_sanitized, wait_until, warnings, zones

AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups".split()
tools = tempfile.TemporaryDirectory()
TOOLS = Path(tools.name)


def setUpModule():
    TOOLS.chmod(0o755)
    shutil.copy(LAPSE, TOOLS)
    for name in "attached", "deny_perf":
        source = SOURCE / "tests" / "programs" / f"{name}.c"
        flags = ["-O1", "-pthread", "-Wl,--build-id", "-o", TOOLS / name]
        subprocess.run([os.environ["CC"], *flags, source], check=True)


def tearDownModule():
    tools.cleanup()


def children(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout
    return [int(word) for word in listed.split()]


def total_ms(report, name):
    return zones(report).get(name, {"total": 0})["total"] / MS


@not_thread_sanitized
class AttachingCase(ServingCase):
    tmux, open, see = test_top.Top.tmux, test_top.Top.open, test_top.Top.see

    def start_host(self, *before, path=TOOLS / "attached", **variables):
        self.host = self.start(*before, path, **variables)
        return int(self.host.stdout.readline())

    def watch(self, *arguments, user=()):
        """Starts lapse with a long --for, and waits until Ctrl-C would only cut that short."""
        lapse = self.start(*user, TOOLS / "lapse", *arguments, "--for", "1h")

        def is_watching():
            if lapse.poll() is not None:
                message = lapse.stderr.read()
                if "denies perf_event_open" in message:
                    self.skipTest("perf_event_open is denied")
                self.fail(message)
            status = Path(f"/proc/{lapse.pid}/status").read_text()
            return int(re.search(r"SigCgt:\t(\w+)", status)[1], 16) & 1 << signal.SIGINT - 1

        wait_until(is_watching)
        return lapse

    def finish(self, lapse, interrupts=True):
        if interrupts:
            os.killpg(lapse.pid, signal.SIGINT)
        output, messages = lapse.communicate(timeout=60)
        self.assertEqual((lapse.returncode, messages), (0, ""))
        return output

    def sample(self, pid, *orders, user=(), options=()):
        lapse = self.watch("report", pid, "--format", "json", *options, user=user)
        self.tell(*orders)
        return json.loads(self.finish(lapse))

    def assert_ms(self, report, **expected):
        for name, ms in expected.items():
            self.assertAlmostEqual(total_ms(report, name), ms, delta=ms * 0.3, msg=name)


class Attaching(AttachingCase):
    def check_a_stretch(self, user):
        pid = self.start_host(*user)
        self.tell("first 30")
        report = self.sample(pid, "second 100", "thread 100", "child 100", "kernel 150", user=user)
        self.assert_ms(report, second=100, in_new_thread=100, in_child=100, **{"(kernel)": 150})
        self.assertEqual(total_ms(report, "first"), 0)
        self.assertGreaterEqual(total_ms(report, "main"), total_ms(report, "second"))
        self.tell("first 1")

    def test_a_stretch_has_its_threads_children_and_kernel_time(self):
        self.check_a_stretch([])

    @needs_root
    def test_the_same_as_an_ordinary_user(self):
        self.check_a_stretch(AS_NOBODY)

    def test_hundreds_of_threads_that_start_while_it_attaches_count_once(self):
        pid = self.start_host()
        self.tell("waiters 200")
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if hard < 1000 * os.cpu_count():
            self.skipTest("the limit on open files is too low")
        few_files = ["prlimit", f"--nofile=64:{hard}"]
        report = self.sample(pid, "release 2", user=few_files, options=["--rate", "4000"])
        # Each burns until its clock has passed two whole milliseconds.
        self.assert_ms(report, in_old_thread=400 * 2)

    def test_too_few_descriptors_are_explained(self):
        pid = self.start_host()
        self.finish(self.watch("report", pid))
        self.tell("waiters 0")
        wait_until(lambda: len(os.listdir(f"/proc/{pid}/task")) > 300)
        command = ["prlimit", "--nofile=400", LAPSE, "report", pid, "--for", "1s"]
        self.assertIn("ulimit -Hn", self.call(*command, status=2).stderr)

    def test_the_end_of_the_process_ends_a_saved_stretch(self):
        lapse = self.watch("save", self.start_host(), "-o", "run.lapse", "--rate", "500")
        self.tell("first 200")
        self.host.stdin.close()
        self.finish(lapse, interrupts=False)
        report = self.report()
        self.assert_ms(report, first=200)
        self.assertAlmostEqual(report["samples"], 100, delta=35)

    def test_killing_lapse_leaves_nothing_behind(self):
        pid = self.start_host()
        maps = Path(f"/proc/{pid}/maps")
        self.tell("first 1")
        before = maps.read_text()
        lapse = self.watch("report", pid)
        lapse.kill()
        # The pipes close only when the child that takes the samples has ended too.
        lapse.communicate(timeout=60)
        self.tell("first 10")
        self.assertEqual(maps.read_text(), before)

    def test_an_idle_process_says_so(self):
        pid = self.start_host()
        self.finish(self.watch("report", pid))
        done = self.call(LAPSE, "report", pid)
        self.assertRegex(done.stderr, r"\(attached\) has no profile, so it is sampled for 2 s")
        self.assertIn("used no CPU time", done.stdout + done.stderr)

    def test_a_deleted_program_keeps_its_names(self):
        shutil.copy(TOOLS / "attached", self.folder)
        pid = self.start_host(path="./attached")
        (self.folder / "attached").unlink()
        shutil.copy("/bin/sh", self.folder / "attached")
        self.assert_ms(self.sample(pid, "first 100"), first=100)

    def test_a_process_in_a_container(self):
        script = f"mount -t tmpfs none . && cd $PWD && cp {TOOLS}/attached app && exec ./app"
        *unshare, _, _, _ = self.in_own_mounts(script)
        self.assertEqual(
            self.start_host(*unshare, "--pid", "--kill-child", "sh", "-c", path=script), 1
        )
        (pid,) = children(self.host.pid)
        self.assert_ms(self.sample(pid, "first 100", "child 100"), first=100, in_child=100)
        # Its first thread ends, and with it most of what /proc/PID shows.
        self.tell("hand-over 0")
        wait_until(lambda: not Path(f"/proc/{pid}/maps").read_text())
        self.assert_ms(self.sample(pid, "second 100"), second=100)

    def test_where_perf_event_open_is_denied(self):
        command = [TOOLS / "deny_perf", LAPSE, "report", self.start_host(), "--for", "1s"]
        message = self.call(*command, status=2).stderr
        self.assertRegex(message, r"denies perf_event_open.*\n.*`lapse run`")

    @needs_root
    def test_processes_that_may_not_be_looked_into(self):
        report = [*AS_NOBODY, TOOLS / "lapse", "report", "--for", "1s"]
        self.assertIn("another user", self.call(*report, self.start_host(), status=2).stderr)
        pid = self.start_host(*AS_NOBODY)
        self.tell("dumpable 0")
        self.assertRegex(self.call(*report, pid, status=2).stderr, r"not dumpable.*\n.*as root")

    def test_a_thread_of_the_kernel_is_called_that(self):
        name = Path("/proc/2/comm")
        if not name.exists() or name.read_text() != "kthreadd\n":
            self.skipTest("the kernel's threads are hidden here")
        self.assertRegex(self.refusal("report", 2), r"\(kthreadd\) is a thread of the kernel")

    def test_wrong_requests(self):
        pid = self.start_host()
        self.tell("waiters 100000")
        thread = max(set(os.listdir(f"/proc/{pid}/task")) - {str(pid)})
        self.assertIn(f"is a thread of process {pid}", self.refusal("report", thread))
        self.assertIn("--rate", self.refusal("report", pid, "--rate", "1000000"))
        self.assertIn("is not one", self.refusal("report", self.start_obeying(), "--rate", "10"))

    def test_top_shows_seconds_and_the_whole_run(self):
        pid = self.start_host()
        self.finish(self.watch("report", pid))
        self.open(pid)
        self.see(r"running +engine: sample")
        self.tell("first 100", "child 100")
        self.see(r"for each second.* in_child\n")
        self.host.stdin.close()
        self.see(r"the process has ended.*whole run.* first\n", "a")
        self.see(r"Saved as", "s")
        self.assert_ms(self.report(next(self.folder.glob("*.lapse"))), first=100, in_child=100)

    @in_own_namespaces
    def test_serve_keeps_sampling(self):
        pid = self.start_host()
        self.finish(self.watch("report", pid))
        self.serve(pid)
        self.tell("second 50")
        wait_until(lambda: '"second"' in self.ask("/metrics")[1])


class SampledRuns(AttachingCase):
    def start_run(self, *before):
        return self.start_host(*before, LAPSE, "run", "--", LAPSE_DIR=self.folder)

    def so_far(self, pid):
        """Where perf_event_open is denied, so that the samples can only be the run's."""
        command = [TOOLS / "deny_perf", LAPSE, "report", pid, "--format", "json"]
        return json.loads(self.call(*command).stdout)

    def await_ms(self, pid, name, ms):
        wait_until(lambda: total_ms(self.so_far(pid), name) > ms * 0.7)

    def test_it_is_listed_read_and_kept_if_lapse_is_killed(self):
        pid = self.start_run()
        self.tell("first 150")
        self.await_ms(pid, "first", 150)
        self.assertRegex(self.call(LAPSE, "ps").stdout, rf"\b{pid} .* sample .*attached")
        self.assertIn("already", self.refusal("report", pid, "--rate", "10"))
        self.host.kill()
        self.host.wait()
        self.tell("first 1")
        self.assert_ms(self.report(next(self.folder.glob("lapse-run-*"))), first=150)

    def test_a_stretch_of_a_run_lasts_to_its_end(self):
        pid = self.start_run()
        self.tell("first 50", "second 50")
        self.await_ms(pid, "second", 50)
        lapse = self.watch("report", pid, "--format", "json", user=[TOOLS / "deny_perf"])
        self.tell("second 200", "child 100")
        self.host.stdin.close()
        report = json.loads(self.finish(lapse, interrupts=False))
        self.assert_ms(report, second=200, in_child=100)
        self.assertEqual(total_ms(report, "first"), 0)

    def test_a_descendant_is_shown_alone(self):
        script = f"{TOOLS}/attached; true"
        pid = self.start_host(LAPSE, "run", "--", "sh", "-c", path=script)
        self.tell("first 50", "child 50")
        (shell,) = [child for child in children(self.host.pid) if pid in children(child)]
        self.await_ms(shell, "in_child", 50)
        report = self.so_far(pid)
        self.assertEqual([process["pid"] for process in report["processes"]], [pid])
        self.assertEqual(total_ms(report, "in_child"), 0)

    def test_a_run_that_is_sampled_by_signal(self):
        pid = self.start_run(TOOLS / "deny_perf")
        self.tell("first 200")
        self.await_ms(pid, "first", 200)
        self.assertIn("sampled-by-signal", warnings(self.so_far(pid)))

    @in_own_namespaces
    def test_top_and_serve_find_it_in_the_list(self):
        pid = self.start_run()
        self.tell("first 100")
        self.serve()
        wait_until(lambda: '"first"' in self.ask("/metrics")[1])
        self.open("")
        self.see(rf"choose a process.* {pid} ")
        self.see(r"running +engine: sample.*whole run.* first\n", "Enter", "a")
