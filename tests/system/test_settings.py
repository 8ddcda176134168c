"""The environment's variables, the clocks, and the cap on memory."""

import os
import resource
import signal
import time

from support import (
    FIGURES,
    FRAMES,
    LAPSE,
    MS,
    PROCESSES,
    Case,
    calls,
    limit,
    not_sanitized,
    not_thread_sanitized,
    sums,
    wait_until,
    warnings,
    zones,
)


class Clocks(Case):
    def agrees_with_the_os(self, report, error):
        inside, outside = map(int, self.ran.stdout.split())
        return inside * (1 - error) <= zones(report)["outer"]["total"] <= outside * (1 + error)

    def test_counter_and_os_agree_with_the_system(self):
        for clock in ("counter", "os"):
            report = self.profile(FIGURES, "sleep_and_spin", LAPSE_CLOCK=clock)
            self.assertTrue(self.agrees_with_the_os(report, 0.001), clock)
            self.assertEqual(
                report["clock"], "os" if "clock-fallback" in warnings(report) else clock
            )
            self.assertGreater(report["own_cost"], 0)

    def test_cpu_time_leaves_out_waiting(self):
        report = self.profile(FIGURES, "sleep_and_spin", LAPSE_CLOCK="cpu")
        self.assertLess(zones(report)["sleep"]["total"], 50 * MS)
        self.assertGreaterEqual(zones(report)["spin"]["total"], 20 * MS)
        self.assertGreater(report["elapsed"], 120 * MS)

    def start_ticked(self, *launcher):
        """Returns what was started and the program's pid, once a call has lasted for ticks."""
        script = f"echo $$; exec {FRAMES} serves"
        started = self.start(*launcher, "sh", "-c", script)
        pid = started.stdout.readline().strip()
        self.addCleanup(lambda: (started.terminate(), started.wait()))
        self.assertEqual(started.stdout.readline(), "ready\n")
        wait_until(lambda: (zones(self.report(pid)).get("request", {}).get("max") or 0) > MS)
        report = self.report(pid)
        self.assertEqual((report["clock"], zones(report)["start-up"]["p50"]), ("tick", None))
        return started, pid

    def test_run_ticks_for_its_children(self):
        _, pid = self.start_ticked(LAPSE, "run", "--clock", "tick")
        self.assertEqual(os.listdir(f"/proc/{pid}/task"), [pid])

    def test_a_program_on_its_own_gets_a_ticker(self):
        self.start_ticked("env", "LAPSE_CLOCK=tick")

    @not_sanitized
    def test_the_ticker_does_not_keep_a_program_alive(self):
        self.call(PROCESSES, "main_thread_ends_first", LAPSE_CLOCK="tick", LAPSE_DIR=".")
        self.assertEqual(self.report(".")["processes"][0]["state"], "exited")

    def test_a_starved_ticker_is_a_warning(self):
        run, pid = self.start_ticked(LAPSE, "run", "--clock", "tick")

        def starve_and_look():
            run.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            run.send_signal(signal.SIGCONT)
            return "ticker-starved" in warnings(self.report(pid))

        wait_until(starve_and_look)

    def test_a_supplied_clock_with_a_stated_rate(self):
        report = self.profile(FIGURES, "stated_rate")
        self.assertEqual(
            (sums(report), report["ticks_per_second"]), ({"slow": (1, 2000 * MS, 2000 * MS)}, 250)
        )

    def test_a_supplied_clock_with_a_measured_rate(self):
        def is_measured_rightly():
            report = self.profile(FIGURES, "measured_rate")
            rate = report["ticks_per_second"] / 10**6
            return 0.95 < rate < 1.05 and self.agrees_with_the_os(report, 0.05)

        # A run that loses its core between the readings of the two clocks is off by that long.
        self.assertTrue(any(is_measured_rightly() for _ in range(3)))

    def test_an_unsteady_clock_is_a_warning(self):
        self.assertIn("clock-unsteady", warnings(self.profile(FIGURES, "unsteady_rate")))

    def test_a_counter_that_the_kernel_distrusts_falls_back_to_os(self):
        sources = "/sys/devices/system/clocksource/clocksource0/available_clocksource"
        if os.uname().machine != "x86_64" or not os.path.exists(sources):
            self.skipTest("here the counter does not depend on the kernel's list")
        (self.folder / "sources").write_text("hpet acpi_pm \n")
        report = self.profile(
            *self.in_own_mounts(f"mount --bind sources {sources} && {FIGURES} sleep_and_spin")
        )
        self.assertEqual((report["clock"], warnings(report)), ("os", {"clock-fallback": 1}))


class Variables(Case):
    def test_a_wrong_value_gets_one_line_with_the_right_ones(self):
        wrong = {
            "LAPSE_CLOCK": "counter, os, cpu, tick or cycles",
            "LAPSE_RECORD": "0 or 1",
            "LAPSE_MEMORY": "such as 64M",
            "LAPSE_SLOW": "such as frame=20ms",
        }
        for variable, choices in wrong.items():
            report = self.profile(FIGURES, "known", **{variable: "fast\n"})
            [line] = [line for line in self.ran.stderr.splitlines() if line.startswith("lapse:")]
            self.assertRegex(line, f"{variable} .*{choices}")
            self.assertEqual(calls(report)["parse"], 3)

    def test_configure_sets_a_variable_but_the_environment_wins(self):
        self.assertEqual(self.profile(FIGURES, "configure", "LAPSE_CLOCK", "cpu")["clock"], "cpu")
        self.assertEqual(self.ran.stdout, "0\n")
        self.assertEqual(
            self.profile(FIGURES, "configure", "LAPSE_CLOCK", "cpu", LAPSE_CLOCK="os")["clock"],
            "os",
        )
        self.assertEqual(self.call(FIGURES, "configure", "LAPSE_CLOCK", "sundial").stdout, "-1\n")

    def test_recording_can_start_off(self):
        self.assertEqual(
            sums(self.profile(FIGURES, "switched_on_later", LAPSE_RECORD=0)), {"step": (2, 20, 20)}
        )
        self.assertEqual(self.profile(FIGURES, "known", LAPSE_RECORD=0)["zones"], [])
        self.assertIn("recording is off", self.ran.stderr)

    def test_the_exit_report_goes_where_it_is_told(self):
        self.profile(FIGURES, "known")
        expected = self.ran.stderr
        self.assertEqual(self.call(FIGURES, "known", LAPSE_REPORT="stderr").stderr, expected)
        self.assertEqual(self.call(FIGURES, "known", LAPSE_REPORT="stdout").stdout, expected)
        self.call(FIGURES, "known", LAPSE_REPORT="my report.txt")
        self.assertEqual((self.folder / "my report.txt").read_text(), expected)
        self.assertIn(
            "cannot write the report", self.call(FIGURES, "known", LAPSE_REPORT="no/where").stderr
        )
        self.assertIn("no zones", self.call(FIGURES, "nothing", LAPSE_REPORT="stderr").stderr)

    def test_print_and_save_agree(self):
        printed = self.call(FIGURES, "print_and_save", "run.lapse").stdout
        self.assertEqual(printed, self.call(LAPSE, "report", "run.lapse").stdout)
        self.assertIn("27.0 ms", printed)

    def test_by_default_nothing_is_printed_or_left(self):
        done = self.call(FIGURES, "known")
        self.assertEqual((done.stdout, done.stderr, list(self.folder.iterdir())), ("", "", []))

    def test_a_folder_keeps_the_profile_of_a_killed_process(self):
        self.call(PROCESSES, "dies", 9, status=-9, LAPSE_DIR=".")
        [file] = self.folder.glob("*.lapse")
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)
        report = self.report(".")
        self.assertEqual(
            (report["processes"][0]["state"], report["threads"][0]["open"]),
            ("unknown", ["outer", "inner"]),
        )


class Limits(Case):
    def test_a_million_names_stay_under_the_cap(self):
        self.call(FIGURES, "many_names", 10**6, LAPSE_DIR=".", LAPSE_MEMORY="2M")
        [file] = self.folder.glob("*.lapse")
        self.assertLessEqual(file.stat().st_size, 2 << 20)
        report = self.report(".")
        figures = sums(report)
        self.assertEqual(figures.pop("main"), (1, 0, 3 * 10**6))
        self.assertEqual(figures.pop("known"), (10**6, 2 * 10**6, 2 * 10**6))
        self.assertEqual(sum(calls for calls, _, _ in figures.values()), 10**6)
        self.assertEqual(warnings(report)["overflow"], figures["(overflow)"][0])

    def test_calls_and_self_time_stay_exact_when_paths_overflow(self):
        roomy = self.profile(FIGURES, "many_paths")
        tight = self.profile(FIGURES, "many_paths", LAPSE_MEMORY="128K")
        self.assertEqual((warnings(roomy), "overflow" in warnings(tight)), ({}, True))
        for name in "abcdefgh":
            self.assertEqual(sums(roomy)[name][:2], (13700, 13700))
            self.assertEqual(sums(tight)[name][:2], (13700, 13700))

    def assert_runs_on_with_one_line(self, cause, *command, **keywords):
        done = self.call(*command, LAPSE_REPORT="stdout", **keywords)
        self.assertRegex(done.stderr, f"^lapse: [^\n]*{cause}[^\n]*\n$")
        self.assertRegex(done.stdout, r"(?m)  (main|parse)$")

    def test_a_missing_folder(self):
        self.assert_runs_on_with_one_line("No such file", FIGURES, "known", LAPSE_DIR="absent")

    def test_a_full_folder(self):
        script = f"mkdir full && mount -t tmpfs -o size=64k none full && LAPSE_DIR=full {FIGURES} many_names 5000"
        self.assert_runs_on_with_one_line("no room left", *self.in_own_mounts(script))

    @not_thread_sanitized
    def test_a_limit_on_file_size(self):
        for size, cause in ((0, "File too large"), (1 << 20, "1024K")):
            before = limit(resource.RLIMIT_FSIZE, size)
            self.assert_runs_on_with_one_line(cause, FIGURES, "known", before=before, LAPSE_DIR=".")

    @not_sanitized
    def test_a_limit_on_address_space(self):
        self.assert_runs_on_with_one_line(
            "resource limits", FIGURES, "known", before=limit(resource.RLIMIT_AS, 48 << 20)
        )
