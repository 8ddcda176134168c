"""A program whose calls are counted behaves as it does alone."""

import os
import resource
import shutil
import signal

from counting import CC, Counted, built, note_of, with_plugins
from support import LAPSE, SOURCE, calls, limit, needs_root, not_sanitized, wait_until, zones


class Hosts(Counted):
    def test_it_sees_its_own_environment_and_descriptors(self):
        users = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "detect_leaks=0"}
        for variables in {}, users:
            command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
            command += ["LAST=1", built("calls.c"), "surroundings"]
            self.assertEqual(calls(self.count(*command))["surroundings"], 1)
            self.assertEqual(self.ran.stdout, self.call(*command).stdout)

    def test_its_unwinder_gets_through_stubs(self):
        self.count(built("calls.c"), "backtraces")
        self.assertEqual(self.ran.stdout, "0\n")

    def test_threads_throw_while_another_unloads(self):
        plugin = built("plugin.c", "-shared", "-fPIC", "-DNAME=small", name="small.so")
        report = self.count(built("unloading.cpp", compiler="g++"), plugin)
        self.assertEqual(calls(report)["small_start"], 3000)

    def test_a_mock_over_a_function_gets_its_direct_calls(self):
        self.count(built("calls.c", "-DMOCKS"), "mocks")
        self.assertEqual(self.ran.stdout, "1\n")

    def test_sanitizers(self):
        compilers = [CC] + ["clang"] * bool(shutil.which("clang"))
        for compiler in compilers:
            for kind in "address", "thread", "undefined", "leak":
                with self.subTest(compiler=compiler, kind=kind):
                    program = built("calls.c", f"-fsanitize={kind}", compiler=compiler)
                    # An older sanitizer cannot bear as much randomness as newer kernels have.
                    report = self.count(
                        "setarch", "-R", program, "fibers" if kind == "leak" else "plain"
                    )
                    self.assertEqual(calls(report)["leaf"], 400 if kind == "leak" else 1300)
                    self.assertNotIn("Sanitizer", self.ran.stderr.split("engine: sample")[0])

    def test_under_a_debugger_no_code_is_changed(self):
        if not shutil.which("gdb"):
            self.skipTest("gdb is not installed")
        program = built("calls.c")
        orders = ["-ex=break by_pointer", "-ex=run", "-ex=delete", "-ex=continue"]
        report = self.count("gdb", "-batch", "-nx", *orders, "--args", program, "plain")
        self.assertRegex(self.ran.stdout, r"(?s)Breakpoint 1, .*by_pointer.*exited normally")
        self.assertIsNone(calls(report).get("leaf"))

    def test_a_go_program_is_left_alone(self):
        if not shutil.which("go"):
            self.skipTest("Go is not installed")
        source = SOURCE / "tests/programs/sampled.go"
        self.call(
            "go", "build", "-buildmode=pie", "-o", "go", source, GOCACHE=self.folder / "cache"
        )
        self.assertEqual(set(calls(self.count("./go", "out")).values()), {None})

    def test_other_tools_see_nothing_of_the_counter(self):
        self.count("ldd", built("calls.c"))
        self.assertNotIn("lapse", self.ran.stdout)

    @needs_root
    def test_another_user_hears_nothing_from_the_loader(self):
        self.count("setpriv", "--reuid=65534", "sh", "-c", "/bin/echo quiet 2>&1")
        self.assertEqual(self.ran.stdout, "quiet\n")

    def test_a_fault_names_the_way_to_rule_out_counting(self):
        self.count(built("calls.c"), "crashes", status=139)
        self.assertIn("--calls none", self.ran.stderr)
        self.count(built("calls.c"), "crashes", status=139, options=["--calls=none"])
        self.assertNotIn("--calls none", self.ran.stderr.split("\n", 1)[1])

    @not_sanitized
    def test_low_limits(self):
        program = built("calls.c")
        report = self.count(program, "plain", before=limit(resource.RLIMIT_FSIZE, 200_000))
        self.assertEqual(set(calls(report).values()), {None})
        report = self.count("sh", "-c", f"ulimit -v 20000; {program} plain")
        self.assertEqual(calls(report)["leaf"], 1300)


class Command(Counted):
    def test_more_programs_than_plans_can_be_open(self):
        for number in range(50):
            shutil.copy("/bin/true", self.folder / f"true{number}")
        once = f"{built('calls.c')} once"
        report = self.count("sh", "-c", f"{once}; for name in true*; do ./$name; done; {once}")
        self.assertEqual(calls(report)["leaf"], 2)

    def start_waiting(self):
        lapse = self.start(LAPSE, "run", "-o", "run.lapse", with_plugins(), "plugin_after_a_line")
        self.assertEqual(lapse.stdout.readline(), "ready\n")
        return lapse

    def let_it_end(self, lapse):
        print(file=lapse.stdin, flush=True)
        self.assertEqual(lapse.stdout.readline(), "done\n")

    def test_the_program_goes_on_if_lapse_is_killed(self):
        lapse = self.start_waiting()
        lapse.kill()
        lapse.wait()
        self.let_it_end(lapse)

    def test_the_program_goes_on_if_lapse_is_stopped(self):
        lapse = self.start_waiting()
        lapse.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, lapse.pid, os.WSTOPPED)
        self.let_it_end(lapse)
        lapse.send_signal(signal.SIGCONT)
        self.assertEqual(lapse.wait(), 0)
        self.assertEqual(calls(self.report())["leaf"], 20)
        self.assertIsNone(calls(self.report()).get("small_inner"))

    def test_counts_can_be_watched(self):
        lapse = self.start(LAPSE, "run", with_plugins(), "plugin_after_a_line")
        self.assertEqual(lapse.stdout.readline(), "ready\n")
        wait_until(lambda: calls(self.report(lapse.pid)).get("plugin_after_a_line") == 1)
        self.let_it_end(lapse)

    def test_without_the_counter_there_are_still_samples(self):
        alone = shutil.copy(LAPSE, self.folder)
        done = self.call(alone, "run", "-o", "run.lapse", built("calls.c"), "threads")
        if "perf_event_open" not in done.stderr:
            self.assertIn("liblapse_counter.so", done.stderr)
            self.assertIsNone(zones(self.report())["leaf"]["calls"])


class Cache(Counted):
    def large(self, filling):
        (self.folder / "filling.s").write_text(
            f'.text\n.fill {3 << 20}, 1, {filling}\n.section .note.GNU-stack, "", @progbits\n'
        )
        source = SOURCE / "tests/programs/counted/calls.c"
        self.call(CC, "-D_GNU_SOURCE", "-Wl,--build-id=0x1234", source, "filling.s", "-o", "large")

    def plans(self):
        return sorted((self.folder / "lapse/plans").glob("*"))

    def assert_counted(self):
        report = self.count("./large", "plain")
        self.assertEqual(calls(report)["leaf"], 1300, note_of(report))

    def test_a_plan_is_kept_by_content_and_checked(self):
        self.large(0x90)
        self.assert_counted()
        (plan,) = self.plans()
        first, contents = plan.stat().st_ino, plan.read_bytes()
        self.assert_counted()
        self.assertEqual(plan.stat().st_ino, first)
        for damaged in contents[:-100], contents[:300] + bytes(200) + contents[500:], b"":
            plan.write_bytes(damaged)
            self.assert_counted()
            self.assertEqual(plan.read_bytes(), contents)
        self.large(0xCC)
        self.assert_counted()
        self.assertEqual(len(self.plans()), 2)

    def test_the_oldest_plans_make_room(self):
        self.large(0x90)
        (self.folder / "lapse/plans").mkdir(parents=True)
        for age, name in enumerate(["newer", "older"]):
            with open(self.folder / "lapse/plans" / name, "wb") as file:
                file.truncate(300 << 20)
            os.utime(file.name, (0, 1000 - age))
        self.assert_counted()
        self.assertEqual({"newer", "older"} & {plan.name for plan in self.plans()}, {"newer"})

    def test_a_folder_that_others_can_write_to_is_not_used(self):
        self.large(0x90)
        (self.folder / "lapse").mkdir()
        (self.folder / "lapse").chmod(0o777)
        self.assert_counted()
        self.assertEqual(self.plans(), [])
