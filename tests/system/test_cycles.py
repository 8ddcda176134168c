"""The `cycles` clock, units that are no time, and `lapse doctor`."""

import errno
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILD, LAPSE, SOURCE, Case, not_thread_sanitized, program, sums, warnings, zones

FAKE_PMU = program("fake_pmu")
A_TIME = re.compile(r"\d (ns|µs|ms|s)\b|B/s")


class ByEvent(Case):
    def count(self, *scenario, **variables):
        return self.profile(FAKE_PMU, *scenario, LAPSE_CLOCK="cycles", **variables)

    def test_cycles_are_exact_across_wraps_and_moves(self):
        report = self.count("counts")
        self.assertEqual(sums(report), {"work": (100, 30000, 30000), "outer": (1, 700, 30700)})
        self.assertEqual((report["unit"], report["clock"]), ("cycles", "cycles"))
        self.assertEqual((report["elapsed"], report["ticks_per_second"]), (30700, None))
        self.assertEqual(warnings(report), {})

    def test_a_counter_that_is_taken_away_is_not_read(self):
        report = self.count("loses_its_counter")
        self.assertEqual(sums(report), {"work": (3, 200, 200)})
        self.assertEqual(list(warnings(report)), ["cycles-lost"])

    def test_clearing_and_switching(self):
        self.assertEqual(sums(self.count("switches")), {"work": (2, 4020, 4020)})

    def test_events_read_no_os_clock(self):
        self.count("reads_no_os_clock")
        self.assertEqual(self.ran.stdout, "0\n")

    def test_ended_threads_leave_no_page_or_descriptor(self):
        report = self.count("threads")
        self.assertEqual(sums(report), {"work": (21, 1050, 1050)})
        self.assertEqual(self.ran.stdout, "1 pages, 0 new descriptors\n")

    @not_thread_sanitized
    def test_a_forked_child_counts_its_own(self):
        report = self.count("forks")
        self.assertEqual((sums(report), report["elapsed"]), ({"work": (3, 3210, 3210)}, 3210))

    def test_frames_last_for_cycles(self):
        report = self.count("frames")
        self.assertEqual((report["frames"]["mean"], report["frames"]["max"]), (2500, 2500))
        self.assertRegex(self.ran.stdout, r"^cycles\n2\.50 k cycles/frame +by self cost")

    def test_without_frames_the_view_shows_cycles_for_each_second(self):
        self.count("has_no_frames")
        self.assertRegex(self.ran.stdout, "^cycles for each second")

    def test_fibers_share_the_count_of_their_thread(self):
        report = self.count("switches_fibers")
        self.assertEqual(sums(report), {"work": (10, 10500, 10500)})
        self.assertEqual((report["frames"]["mean"], self.ran.stdout), (2100, "1 pages\n"))

    def test_blocks_of_a_jit(self):
        figures = sorted(sums(self.count("runs_blocks")).values())
        self.assertEqual(figures, [(50, 500, 500), (50, 550, 550)])

    def test_no_format_shows_a_time(self):
        self.count("frames", LAPSE_ECHO="work", LAPSE_ECHO_SMOOTH="0.5")
        self.assertIn("work: 2.00 k cycles, average 2.00 k cycles", self.ran.stderr)
        self.call(LAPSE, "graph", "run.lapse", "-o", "graph.dot")
        texts = [self.ran.stderr, (self.folder / "graph.dot").read_text()]
        for options in ("--format=csv", "--format=markdown", "--view=tree", "--smooth=fast"):
            texts.append(self.call(LAPSE, "report", "run.lapse", options).stdout)
        for text in texts:
            self.assertIn("cycles", text)
            self.assertNotRegex(text, A_TIME)

    def test_a_running_process_is_shown_in_cycles(self):
        host = self.start(FAKE_PMU, "waits", LAPSE_CLOCK="cycles")
        self.assertEqual(host.stdout.readline(), "ready\n")
        self.assertRegex(self.call(LAPSE, "ps").stdout, rf"{host.pid} +1\.50 k cycles ")
        text = self.call(LAPSE, "report", host.pid).stdout
        self.assertRegex(text, r"for how many cycles:\n +1\.50 k +waiting")
        self.assertNotRegex(text, A_TIME)

    def test_a_refusal_falls_back_and_says_what_to_do(self):
        fixes = {0: "rdpmc", errno.EACCES: "perf_event_paranoid", errno.ENOENT: "PMU"}
        for error, fix in fixes.items():
            report = self.count("is_refused", error)
            self.assertIn(report["clock"], ("counter", "tick"))
            self.assertEqual((report["unit"], zones(report)["work"]["calls"]), ("ns", 1))
            self.assertEqual(report["warnings"][0]["code"], "clock-fallback")
            self.assertIn(fix, report["warnings"][0]["text"])


class Units(Case):
    def test_a_supplied_clock_may_count_anything(self):
        report = self.profile(FAKE_PMU, "supplies_a_clock", LAPSE_UNIT="guest cycles")
        self.assertEqual((report["unit"], zones(report)["guest"]["self"]), ("guest cycles", 1500))
        self.assertIn("1.50 k guest cycles", self.ran.stderr)
        self.assertNotRegex(self.ran.stderr, A_TIME)

    def test_the_program_may_name_the_unit(self):
        self.assertEqual(self.profile(FAKE_PMU, "supplies_a_clock", "steps")["unit"], "steps")
        self.assertEqual(self.ran.stdout, "0\n")

    def test_a_name_that_is_not_plain_is_refused(self):
        for name in ("=1+1", "a|b", "<b>", "x" * 32):
            report = self.profile(FAKE_PMU, "supplies_a_clock", name)
            self.assertEqual((report["unit"], self.ran.stdout), ("ns", "-1\n"))
            self.assertIn("LAPSE_UNIT cannot be", self.ran.stderr)

    def test_a_built_in_clock_keeps_its_unit(self):
        report = self.profile(FAKE_PMU, "counts", LAPSE_UNIT="steps", LAPSE_CLOCK="os")
        self.assertEqual(report["unit"], "ns")


class Doctor(Case):
    def test_it_lists_each_clock(self):
        text = self.call(LAPSE, "doctor").stdout
        for clock in ("tick", "os", "cpu"):
            self.assertRegex(text, rf"\n  {clock} +yes +[\d.]+ .?s +[\d.]+ .?s\n")
        for clock in ("counter", "cycles"):
            self.assertRegex(text, rf"\n  {clock} +(yes +\d|no .*\n    fix: )")

    def test_what_is_missing_has_its_fix(self):
        script = 'ulimit -f 100; PATH=/nowhere; exec "$0" doctor'
        text = self.call("sh", "-c", script, LAPSE).stdout
        self.assertRegex(text, r"dot +no .*\n    fix: Install the package graphviz")
        self.assertRegex(text, r"file size +no .*\n    fix: Raise `ulimit -f`")


@unittest.skipUnless(BUILD.name == "release", "these do not depend on the build")
class OnArm(Case):
    def need(self, *programs):
        for name in programs:
            if not shutil.which(name):
                self.skipTest(f"{name} is missing; scripts/setup installs it")

    def build_guest(self, compiler, emulator, *more):
        self.need(compiler, emulator)
        self.emulator = emulator
        sources = SOURCE / "tests/programs/pmu/one_zone.c", SOURCE / "lib/lapse.c"
        includes = f"-I{SOURCE}/include", f"-I{SOURCE}/lib"
        self.call(compiler, "-static", *includes, *sources, *more, "-o", "guest")

    def fall_back(self, cores_of_pmus, fix):
        """Returns the clock that is used. The emulator shows `-L`'s files in place of our own."""
        board = Path(tempfile.mkdtemp(dir=self.folder))
        for name, cores in cores_of_pmus.items():
            pmu = board / "sys/bus/event_source/devices" / name
            pmu.mkdir(parents=True)
            (pmu / "cpus").write_text(cores + "\n")
            (pmu / "type").write_text("8\n")
        guest = self.emulator, "-L", board, "guest"
        self.ran = self.call(*guest, LAPSE_CLOCK="cycles", LAPSE_DIR=board)
        report = self.report(board)
        self.assertEqual((report["unit"], zones(report)["work"]["calls"]), ("ns", 1))
        self.assertEqual(report["warnings"][0]["code"], "clock-fallback")
        self.assertIn(fix, report["warnings"][0]["text"])
        return report["clock"]

    def test_a_locked_armv7_falls_back_to_tick(self):
        self.build_guest("arm-linux-gnueabihf-gcc", "qemu-arm")
        self.assertEqual(self.fall_back({"armv7_cortex_a15": "0-1023"}, "PMUSERENR"), "tick")

    def test_a_locked_aarch64_falls_back_and_names_the_cause(self):
        self.build_guest("aarch64-linux-gnu-gcc", "qemu-aarch64")
        for cores_of_pmus, fix in (
            ({"armv8_pmuv3_0": "0-1023"}, "perf_user_access"),
            ({"armv8_big": "0,1-1022", "armv8_little": "1023"}, "perf_user_access"),
            ({"armv8_big": "1022", "armv8_little": "1023"}, "taskset"),
            ({"software": ""}, "offers no cycle counter"),
        ):
            self.assertIn(self.fall_back(cores_of_pmus, fix), ("counter", "tick"))

    def test_one_of_two_kinds_of_core_is_asked_for_as_linux_5_17_understands(self):
        spy = SOURCE / "tests/programs/pmu/shows_requests.c", "-Wl,--wrap=syscall"
        self.build_guest("aarch64-linux-gnu-gcc", "qemu-aarch64", *spy)
        for cores_of_pmus, request in (
            ({"armv8_pmuv3_0": "0-1023"}, "0:0"),
            ({"armv8_big": "0-1022", "armv8_little": "1023"}, "8:0x11"),
        ):
            self.fall_back(cores_of_pmus, "perf_user_access")
            self.assertEqual(set(self.ran.stdout.split()), {request})

    def test_an_open_armv7_on_bare_metal(self):
        self.need("arm-linux-gnueabihf-gcc", "qemu-system-arm")
        flags = "-O2 -marm -mcpu=cortex-a15 -mgeneral-regs-only -mno-unaligned-access -fno-pie"
        linking = "-ffreestanding -nostdlib -static -Wl,-Ttext=0x40010000,--build-id=none -o bare"
        sources = SOURCE / "tests/programs/pmu/bare_armv7.c", SOURCE / "lib/clock/cycles.c"
        self.call(
            "arm-linux-gnueabihf-gcc", *f"{flags} {linking}".split(), f"-I{SOURCE}/lib", *sources
        )
        board = "-M virt -cpu cortex-a15 -m 64 -nic none -display none -monitor none -serial none"
        running = "-semihosting-config enable=on,userspace=on -icount shift=0,sleep=off"
        printed = self.call("qemu-system-arm", *f"{board} {running} -kernel bare".split()).stderr
        self.assertNotIn("FAILED", printed)
        self.assertEqual(printed.count("ok: "), 12, printed)
