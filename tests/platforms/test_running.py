"""The library on each platform that can run here, read by this machine's own command."""

import os
import re
import shutil
import subprocess
import tempfile

import targets
from support import FIGURES, LAPSE, MS, SOURCE, Case, calls, edge_calls, wait_until, warnings, zones
from targets import PROGRAMS

UNIT = SOURCE / "tests" / "unit"
TIMELINE = SOURCE / "tool" / "analysis" / "timeline.c"


def figures_of(report):
    """All that must not depend on the machine."""
    threads = sorted((thread["name"], thread["open"]) for thread in report["threads"])
    return report["zones"], report["edges"], report["elapsed"], report["warnings"], threads


def table_of(text):
    """A printed report without its title, which names the program."""
    return text.splitlines()[1:]


class Port:
    unit_tests = ["zones", "frames", "view", "parts", "halves"]
    oracle_clocks = ["supplied", "tick"]
    has_counter = True

    @classmethod
    def setUpClass(cls):
        cls.target.build_library()
        cls.figures = cls.target.build_program(PROGRAMS / "figures.c")
        cls.ported = cls.target.build_program(PROGRAMS / "ported.c")

    def kept(self, *command, **variables):
        """The report of the profile that the command leaves in LAPSE_DIR."""
        folder = tempfile.mkdtemp(dir=self.folder)
        self.ran = self.call(*command, LAPSE_DIR=folder, **variables)
        return self.report(folder)

    def test_the_unit_tests(self):
        for name in self.unit_tests:
            with self.subTest(name):
                self.call(*self.target.build_program(UNIT / f"test_{name}.c", TIMELINE))

    def test_random_programs_give_the_oracles_figures(self):
        oracle = self.target.build_program(UNIT / "test_oracle.c", UNIT / "oracle.c", TIMELINE)
        for clock in self.oracle_clocks:
            with self.subTest(clock):
                self.call(*oracle, clock)

    def test_a_kept_profile_has_the_figures_of_a_native_run(self):
        report = self.kept(*self.figures, "known")
        self.assertEqual(figures_of(report), figures_of(self.kept(FIGURES, "known")))
        [process] = report["processes"]
        self.assertEqual((process["state"], process["command"][-1]), ("exited", "known"))

    def test_printing_and_saving_give_what_a_native_run_does(self):
        native = self.call(FIGURES, "print_and_save", "native.lapse").stdout
        (self.folder / "port.lapse").write_text("to be replaced")
        printed = self.call(*self.figures, "print_and_save", "port.lapse").stdout
        self.assertEqual(table_of(printed), table_of(native))
        self.assertEqual(*(figures_of(self.report(f"{n}.lapse")) for n in ("port", "native")))

    def test_the_report_at_exit(self):
        native = table_of(self.call(FIGURES, "known", LAPSE_REPORT="stderr").stderr)
        printed = self.call(*self.figures, "known", LAPSE_REPORT="stderr").stderr
        self.assertEqual(table_of(printed), native)
        self.call(*self.figures, "known", LAPSE_REPORT="report.txt")
        self.assertEqual(table_of((self.folder / "report.txt").read_text()), native)

    def test_a_missing_folder_is_one_line_and_no_harm(self):
        done = self.call(*self.figures, "known", LAPSE_DIR="missing", LAPSE_REPORT="stdout")
        self.assertRegex(done.stderr, r"\Alapse: cannot keep .*missing \(No such file.*\n\Z")
        self.assertIn("parse", done.stdout)

    def test_echo_picks_the_zones_that_it_picks_natively(self):
        names = ["names", "abcbc", "ab", "b-", "a]", "c1"]
        for glob in ("*bc", "a?", "[!a]*", "[a-b][]-]", "*b*c", "c\\1*"):
            port, native = (
                re.findall(r"\] (.*):", self.call(*program, *names, LAPSE_ECHO=glob).stderr)
                for program in (self.figures, [FIGURES])
            )
            self.assertTrue(native)
            self.assertEqual(port, native, glob)

    def test_the_default_clock_is_the_counter_where_that_can_be_read(self):
        report = self.kept(*self.figures, "sleep_and_spin")
        self.assertEqual(report["clock"] == "counter", self.has_counter)
        self.assertEqual("clock-fallback" in warnings(report), not self.has_counter)

    def test_clocks_agree_with_the_system(self):
        for clock in ["os"] + ["counter"] * self.has_counter:
            report = self.kept(*self.figures, "sleep_and_spin", LAPSE_CLOCK=clock)
            inside, outside = map(int, self.ran.stdout.split())
            self.assertGreater(zones(report)["outer"]["total"], inside * 0.98, clock)
            self.assertLess(zones(report)["outer"]["total"], outside * 1.02, clock)

    def test_the_tick_and_cpu_clocks_advance(self):
        def advances(clock):
            report = self.kept(*self.figures, "sleep_and_spin", LAPSE_CLOCK=clock)
            self.assertEqual(report["clock"], clock)
            return zones(report)["outer"]["total"] > 5 * MS

        for clock in ("tick", "cpu"):
            # On a busy machine, a ticker may get no turn in so short a run.
            wait_until(lambda: advances(clock))

    def test_a_profile_is_read_while_it_is_written_and_after_a_sudden_end(self):
        host = self.start(*self.ported, "waits_then_dies", LAPSE_DIR=".", LAPSE_CLOCK="os")
        self.assertEqual(host.stdout.readline(), "ready\n")
        live = self.report(".")
        host.communicate("\n")
        self.assertEqual(live["processes"][0]["state"], "running")
        for report in (live, self.report(".")):
            self.assertEqual(calls(report), {"waiting": 1, "finished": 1})
            self.assertEqual(report["threads"][0]["open"], ["waiting"])

    def test_lapse_run_follows_it(self):
        self.call(LAPSE, "run", "-o", "run.lapse", "--", *self.figures, "known")
        self.assertEqual(calls(self.report()), {"main": 2, "parse": 3, "token": 3, "load": 1})

    def test_a_copy_that_is_loaded_at_run_time_joins_the_profile(self):
        self.target.build_shared_library()
        report = self.kept(*self.ported, "loads_library", self.target.shared_library)
        self.assertEqual(edge_calls(report), {("(root)", "host"): 1, ("host", "loaded"): 2})


class Armv7(Port, Case):
    target = targets.ARMV7
    unit_tests = Port.unit_tests + ["kill"]
    has_counter = False


class Aarch64(Port, Case):
    target = targets.AARCH64


class Musl(Port, Case):
    target = targets.MUSL

    def setUp(self):
        super().setUp()
        self.has_counter = self.kept(FIGURES, "sleep_and_spin")["clock"] == "counter"


class Windows(Port, Case):
    target = targets.WINDOWS
    oracle_clocks = ["supplied"]
    with open("/proc/cpuinfo") as cpu:
        has_counter = "nonstop_tsc" in cpu.read()

    @classmethod
    def setUpClass(cls):
        prefix = tempfile.mkdtemp()
        cls.addClassCleanup(shutil.rmtree, prefix)
        os.environ.update(WINEPREFIX=prefix, WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml=")
        # Started here, Wine's own processes hold none of a test's pipes open.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = targets.WINE / "wineserver64"
        subprocess.run([server, "--persistent"], check=True, **quiet)
        cls.addClassCleanup(subprocess.run, [server, "--wait"])
        cls.addClassCleanup(subprocess.run, [server, "--kill"])
        with subprocess.Popen([targets.WINE / "wine64", "wineboot", "--init"], **quiet):
            super().setUpClass()

    def test_the_port_passes_the_linter(self):
        targets.tidy((SOURCE / "lib/os/windows").glob("*.c"), ["--target=x86_64-w64-mingw32"])


class Logcat(Case):
    """Off a device, liblog writes each entry to stderr, with its tag and priority in front."""

    def test_reports_zones_and_messages_are_entries_with_a_tag(self):
        target = targets.LOGCAT
        target.folder.mkdir(parents=True, exist_ok=True)
        target.compile("-Werror", "-c", targets.ONE_FILE, "-o", target.folder / "lapse.o")
        ported = target.build_program(PROGRAMS / "ported.c")
        done = self.call(*ported, "prints", LAPSE_REPORT="stderr", LAPSE_DIR="missing")
        entries = done.stderr.splitlines()
        for entry in entries:
            self.assertRegex(entry, r"^lapse +I ")
        for text, count in (("cannot keep", 1), ("printed: 2.00 ms", 1), ("%.* printed$", 2)):
            self.assertEqual(sum(bool(re.search(text, entry)) for entry in entries), count, entries)
