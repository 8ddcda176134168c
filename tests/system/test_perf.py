"""perf.data files, against what `perf report` makes of them."""

import os
import re
import shutil
import subprocess
import unittest
from collections import Counter

from support import LAPSE, SOURCE, Case, warnings, zones

PROGRAM = SOURCE / "tests" / "programs" / "sampled.cpp"
SAMPLE = "a b  7/8  1.000000000:  5 cycles:u:  1f f+0x1 (/no/such (deleted))"


@unittest.skipUnless(shutil.which("perf"), "perf is not installed")
class Recordings(Case):
    def record(self, *options, output="perf.data"):
        self.build("-O1")
        command = ["perf", "record", "-q", "-N", "--no-bpf-event", *options, "-o", output]
        done = subprocess.run([*command, "./sampled", "fork"], cwd=self.folder, capture_output=True)
        if done.returncode != 0:
            self.skipTest("perf cannot record here")
        if output == "-":
            (self.folder / "perf.data").write_bytes(done.stdout)

    def build(self, *flags):
        flags += ("-g", "-fno-omit-frame-pointer", "-pthread")
        self.call(os.environ["CXX"], *flags, PROGRAM, "-o", "sampled")

    def perf_figures(self):
        """For each event: its sum, each function's own part, and its percentage with children."""
        options = ["--stdio", "-g", "none", "--sort", "dso,sym", "--no-inline", "-t", "\t"]
        options += [
            "-i",
            "perf.data",
            "--show-total-period",
            "--max-stack",
            "4096",
            "--no-demangle",
        ]
        events = {}
        for part in self.call("perf", "report", *options).stdout.split("# Samples: ")[1:]:
            rows = []
            for line in part.splitlines()[1:]:
                if "%" in line and not line.startswith("#"):
                    cells = [cell.strip() for cell in line.split("\t")]
                    period, _, symbol = cells[2:5] if "Children" in part else cells[1:4]
                    name = re.sub("@@?[A-Z].*", "", symbol[4:]).replace(
                        "_ZN4work4spinEi", "work::spin"
                    )
                    name = re.sub(r"\.(cold|isra|part|constprop|llvm)\b.*", "", name)
                    if not re.match("0x|0+$|_Z", name):
                        rows.append((name, int(period), float(cells[0].rstrip("%"))))
            if rows:
                whole = int(re.search(r"Event count \(approx.\): (\d+)", part)[1])
                events[re.search("'(.*)'", part)[1]] = whole, rows
        return events

    def assert_agrees_with_perf(self, checks_totals=True):
        events = self.perf_figures()
        self.assertTrue(events)
        for event, (whole, rows) in events.items():
            ours = self.report("perf.data", "--event", event)["zones"]
            self.assertEqual(sum(zone["self"] for zone in ours), whole)
            selves, totals, expected = Counter(), Counter(), Counter()
            for zone in ours:
                name = re.sub(r" \(.*", "", zone["name"])
                if not re.match(r"\[|std::|operator ", name):
                    selves[name] += zone["self"]
                    totals[name] += zone["total"]
            for name, period, _ in rows:
                expected[name] += period
            self.assertEqual((selves - expected, expected - selves), ({}, {}))
            if checks_totals:
                self.assertEqual(set(selves), set(expected))
            namesakes = Counter(name for name, _, _ in rows)
            for name, _, percent in rows:
                if checks_totals and namesakes[name] == 1:
                    self.assertAlmostEqual(100 * totals[name] / whole, percent, None, name, 0.0051)
        return events

    def test_two_events_with_frame_pointers(self):
        self.record("-g", "-e", "cpu-clock,page-faults")
        self.assertEqual(len(self.assert_agrees_with_perf()), 2)

    def test_stacks_unwound_from_debug_info(self):
        self.record("--call-graph", "dwarf", "-F", "300", "-e", "task-clock")
        self.assert_agrees_with_perf()

    def test_no_stacks_and_no_times(self):
        self.record("-e", "cpu-clock", "--per-thread", "--no-timestamp")
        self.assert_agrees_with_perf()

    def test_a_recording_from_a_pipe(self):
        self.record("-g", "-e", "cpu-clock", output="-")
        # `perf report` gives no totals for these.
        self.assert_agrees_with_perf(checks_totals=False)

    def test_threads_inlined_functions_and_lines(self):
        self.record("-g", "-e", "cpu-clock")
        report = self.report("perf.data", "--threads")
        self.assertEqual(len(report["processes"]), 2)
        self.assertIn("pool 1/2 (a)", [thread["name"] for thread in report["threads"]])
        plain = zones(report)
        self.assertNotIn("count_up", plain)
        inlined = zones(self.report("perf.data", "--inlined"))
        self.assertEqual(inlined["work::spin"]["total"], plain["work::spin"]["total"])
        self.assertGreater(inlined["count_up"]["self"], plain["work::spin"]["self"] / 2)
        listing = self.call(LAPSE, "annotate", "perf.data", "work::spin").stdout
        self.assertRegex(listing, r"\d.*% .*sink = sink \* sink")

    def test_a_rebuilt_program_is_reported(self):
        self.record("-e", "cpu-clock")
        self.build("-O0")
        report = self.report("perf.data")
        if "[sampled]" not in zones(report):
            self.skipTest("perf has a copy of the old build")
        self.assertIn("binary-changed", warnings(report))

    def test_a_file_cut_short_is_refused_in_perfs_words(self):
        self.record("-e", "cpu-clock")
        os.truncate(self.folder / "perf.data", 50)
        self.assertRegex(self.refusal("report", "perf.data"), 'cannot read perf.data, and says "')


class Printouts(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "perf.data").write_bytes(b"PERFILE2" + bytes(100))

    def read(self, *lines, says="", status=0):
        (self.folder / "printout").write_text("\n".join(lines) + "\n")
        script = f'#!/bin/sh\n[ "$1" = script ] || exit 0\ncat printout\necho "{says}" >&2\n'
        (self.folder / "perf").write_text(script)
        (self.folder / "perf").chmod(0o755)
        path = f"{self.folder}:{os.environ['PATH']}"
        return self.call(LAPSE, "report", "perf.data", status=status, PATH=path)

    def test_a_missing_perf_is_named(self):
        done = self.call(LAPSE, "report", "perf.data", status=2, PATH=self.folder)
        self.assertIn("linux-perf", done.stderr)

    def test_lost_samples_are_counted(self):
        done = self.read(SAMPLE, *["a b  7/8  1.000000001: PERF_RECORD_LOST lost 21"] * 2)
        self.assertTrue(done.stdout.startswith("a b  "))
        self.assertIn("[samples-lost, 42 times]", done.stdout + done.stderr)

    def test_losses_that_perf_only_sums_up_are_counted(self):
        done = self.read(SAMPLE, says="Processed 200 samples and lost 75.50%!")
        self.assertIn("[samples-lost, 151 times]", done.stdout + done.stderr)

    def test_a_strange_line_is_refused_with_its_number(self):
        done = self.read(SAMPLE, "something that no perf prints", status=2)
        self.assertIn("line 2 of", done.stderr)

    def test_no_samples_is_an_error(self):
        self.assertIn("has no samples", self.read(status=2).stderr)
