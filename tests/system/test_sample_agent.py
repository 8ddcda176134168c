"""Where perf_event_open is denied, programs are sampled by a signal and behave as before."""

import os
import platform
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, LAPSE, MS, SOURCE, Case, needs_root, not_sanitized, warnings, zones

PROGRAMS = SOURCE / "tests" / "programs"
AGENT = BUILD / "lib" / "liblapse_agent.so"
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
GO_PROGRAM = """package main
import ("fmt"; "os/exec"; "os/user"; "sync")
func depth(n int) int { if n < 2 { return 1 }; return depth(n-1) + depth(n-2) }
func main() {
    user.Current()
    var group sync.WaitGroup
    for i := 0; i < 20; i++ { group.Add(1); go func() { depth(32); group.Done() }() }
    group.Wait()
    fmt.Println(exec.Command("true").Run())
}
"""


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"needs {program}")


@unittest.skipUnless(platform.machine() == "x86_64" and AGENT.exists(), "there is no agent here")
class Agent(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        cls.built.chmod(0o755)
        cls.deny = cls.build("deny_perf", source="deny_perf.c")
        cls.program = cls.build("signalled")

    @classmethod
    def build(cls, name, *flags, source="signalled.c", compiler=os.environ["CC"]):
        command = [compiler, "-O1", "-D_GNU_SOURCE", "-pthread", "-Wl,-z,now", *flags]
        subprocess.run([*command, PROGRAMS / source, "-o", cls.built / name], check=True)
        return cls.built / name

    def sample(self, *command, lapse=(LAPSE,), **keywords):
        self.ran = self.call(
            self.deny, *lapse, "run", "-o", "run.lapse", "--", *command, **keywords
        )
        self.found = self.report()
        self.assertEqual(warnings(self.found)["sampled-by-signal"], 1)

    def assert_ms(self, name, expected):
        self.assertIn(name, zones(self.found), self.ran.stderr)
        self.assertAlmostEqual(zones(self.found)[name]["total"] / MS, expected, delta=expected / 2)

    def assert_named(self, name):
        self.assertEqual(warnings(self.found)["not-sampled"], 1)
        self.assertRegex(self.ran.stderr, rf"\b{name}\s+could\s+not\s+be\s+sampled")

    def test_no_wait_or_read_is_cut_short(self):
        self.sample(self.program, "waits")
        self.assertIn("burn", zones(self.found))

    def test_threads_are_sampled_whatever_they_block_and_can_be_cancelled(self):
        self.sample(self.program, "threads")
        self.assert_ms("work_with_signals_blocked", 100)
        self.assert_ms("work_as_c11_thread", 100)
        self.assertEqual({"(truncated)", "begin_thread"} & set(zones(self.found)), set())

    def test_the_time_of_short_threads_adds_up(self):
        self.sample(self.program, "short_threads")
        found = zones(self.found)
        self.assertGreater(sum(zone["self"] for zone in found.values()), 200 * MS)

    def test_a_program_may_take_every_signal_use_sigprof_and_close_all_descriptors(self):
        self.sample(self.program, "takes_signals")
        self.assert_ms("burn_in_worker", 100)

    def test_tiny_stacks_do_not_overflow(self):
        self.sample(self.program, "small_stacks")
        self.assert_ms("burn_in_worker", 100)
        self.assert_ms("burn_in_child", 100)

    def test_a_deep_stack_is_whole(self):
        self.sample(self.program, "deep")
        self.assert_ms("main", 100)
        self.assertNotIn("(truncated)", zones(self.found))

    def test_plugins_at_one_address_keep_their_names(self):
        for name in ("first", "other"):
            shutil.copy(
                self.build(f"{name}.so", "-shared", "-fPIC", f"-DPLUGIN={name}"), self.folder
            )
        self.sample(self.program, "plugins", "first", "other", "first")
        self.assert_ms("first", 200)
        self.assert_ms("other", 100)

    def test_children_are_followed_with_a_cleared_environment(self):
        self.sample(self.build("fixed", "-no-pie"), "children")
        self.assertEqual(len(self.found["processes"]), 4)
        self.assert_ms("burn_in_child", 400)

    def test_the_kernels_time_is_its_own_account(self):
        self.sample(self.program, "half_in_kernel")
        kernel_ms = zones(self.found)["(kernel)"]["self"] / MS
        self.assertAlmostEqual(kernel_ms, int(self.ran.stdout), delta=50)

    def test_a_static_program_is_named_and_keeps_its_time(self):
        static = self.build("alone", "-static", "-Wl,--no-warnings")
        for command in ([static, "burns"], ["sh", "-c", f"{static} burns; true"]):
            self.sample(*command)
            self.assert_named("alone")
            self.assert_ms("(unsampled)", 100)

    @needs("musl-gcc")
    def test_a_program_of_another_libc_runs_and_is_named(self):
        (self.folder / "main.c").write_text("int main(void) { return 3; }")
        other = self.build("other", source=self.folder / "main.c", compiler="musl-gcc")
        self.sample("env", other, status=3)
        self.assert_named("other")

    def test_a_program_that_sandboxes_itself_is_left_alone(self):
        self.sample(self.program, "sandboxed")
        self.assert_named("signalled")

    def test_sanitized_programs_run(self):
        for kind in ("address", "thread"):
            sanitized = self.build(kind, f"-fsanitize={kind}")
            if subprocess.run([sanitized, "burns"], capture_output=True).returncode != 0:
                self.skipTest(f"the {kind} sanitizer cannot run here")
            self.sample("env", "ASAN_OPTIONS=exitcode=9", sanitized, "short_threads")
            self.assertNotIn("Sanitizer", self.ran.stderr)
            self.sample(sanitized, "burns")
            self.assert_ms("burn_in_child", 100)

    @needs("gdb")
    def test_a_debugger_sees_no_signal(self):
        self.sample("gdb", "-nx", "-batch", "-ex", "run", "--args", self.program, "burns")
        self.assertIn("exited normally", self.ran.stdout)
        self.assertRegex(self.ran.stderr, r"signalled\s+could\s+not\s+be\s+sampled")

    @needs("go")
    def test_a_go_program_runs(self):
        (self.folder / "main.go").write_text(GO_PROGRAM)
        self.call("go", "build", "-o", "gopher", "main.go")
        self.sample("./gopher")
        self.assertEqual(self.ran.stdout, "<nil>\n")
        self.assertIn("main.depth", zones(self.found))

    @not_sanitized
    def test_a_program_that_is_linked_with_lapse_is_sampled_only_on_request(self):
        library = ["-Wl,--whole-archive", BUILD / "lib" / "liblapse.a", "-Wl,--no-whole-archive"]
        linked = self.build("linked", *library, "-Wl,--gc-sections", "-s")
        (self.folder / "script").write_text(f"#!/bin/sh\n{linked} burns\n")
        (self.folder / "script").chmod(0o755)
        self.sample("./script")
        self.assert_named("linked")
        self.call(self.deny, LAPSE, "run", "--engine", "sample", "-o", "all.lapse", "./script")
        self.assertNotIn("not-sampled", warnings(self.report("all.lapse")))

    def test_short_processes_are_not_said_to_be_out_of_reach(self):
        self.sample("sh", "-c", "for i in 1 2 3 4 5 6; do /bin/true; done")
        self.assertNotIn("not-sampled", warnings(self.found))

    def install(self, prefix):
        counter = AGENT.with_name("liblapse_counter.so")
        for file, folder in ((LAPSE, "bin"), (AGENT, "lib"), (counter, "lib")):
            (self.built / prefix / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self.built / prefix / folder)
        return self.built / prefix / "bin" / "lapse"

    @needs_root
    def test_an_ordinary_user_samples_and_keeps_set_user_id(self):
        self.folder.chmod(0o777)
        lapse = [*NOBODY, self.install("with space")]
        self.sample(self.program, "children", lapse=lapse)
        self.assert_ms("burn_in_child", 400)
        Path(shutil.copy("/usr/bin/id", self.built / "privileged")).chmod(0o4755)
        expected = self.call(*NOBODY, self.built / "privileged", "-u").stdout
        self.sample(self.built / "privileged", "-u", lapse=lapse)
        self.assertEqual(self.ran.stdout, expected)
        self.assertNotIn("ld.so", self.ran.stderr)
        self.assert_named("privileged")

    def test_a_program_that_ends_before_its_first_sample(self):
        self.sample("true")
        self.assertTrue({"few-samples", "mostly-waiting"} & set(warnings(self.found)))
        self.call(self.deny, LAPSE, "hotspots", "--", "true")

    def test_a_missing_agent_is_explained(self):
        lapse = self.install("partial")
        (lapse.parent.parent / "lib" / AGENT.name).unlink()
        done = self.call(self.deny, lapse, "run", "--engine", "sample", "--", "true", status=2)
        self.assertIn("liblapse_agent.so, which is missing", done.stderr)

    def burn_while(self, number, ms):
        """Sends lapse that signal, lets the program work, and returns its pid."""
        self.host = self.start(
            self.deny, LAPSE, "run", "-o", "run.lapse", "--", self.program, "obeys", ms
        )
        pid = int(self.host.stdout.readline())
        self.host.send_signal(number)
        self.tell("go")
        return pid

    def test_the_program_outlives_a_killed_lapse(self):
        self.burn_while(signal.SIGKILL, 50)
        self.assertEqual(self.host.communicate("end\n"), ("ended\n", ""))

    def test_a_killed_program_keeps_its_samples(self):
        os.kill(self.burn_while(signal.SIGCONT, 100), signal.SIGKILL)
        self.host.communicate()
        self.assertGreater(zones(self.report())["burn"]["total"], 50 * MS)

    @unittest.skipIf(os.cpu_count() > 4, "with more CPUs, filling the memory takes too long")
    def test_samples_that_a_stopped_lapse_misses_are_counted(self):
        self.burn_while(signal.SIGSTOP, 1000 * os.cpu_count())
        self.host.send_signal(signal.SIGCONT)
        self.host.communicate("end\n")
        self.assertGreater(warnings(self.report())["samples-lost"], 0)
