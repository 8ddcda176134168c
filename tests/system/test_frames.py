"""Frames and counters in reports, the history under a cap, and live printing."""

import csv
import io
import re
from collections import Counter

from support import (
    FIGURES,
    FRAMES,
    LAPSE,
    MS,
    PROCESSES,
    SOURCE,
    Case,
    calls,
    program,
    sums,
    warnings,
    zones,
)

SLOW_FRAME = {
    "ai": (1, 40 * MS, 40 * MS),
    "update": (1, MS, 41 * MS),
    "描画 draw": (1, 7 * MS, 7 * MS),
}


class KnownFrames(Case):
    def setUp(self):
        super().setUp()
        self.json = self.profile(FRAMES, "known")

    def test_the_report_points_to_the_slowest_frame_and_shows_counters(self):
        frames = {"count": 10, "kept": 10, "mean": 13_800_000, "max": 48 * MS, "slowest": 3}
        self.assertEqual(self.json["frames"], frames)
        self.assertEqual(
            self.json["counters"], [{"name": "enemies", "last": 20, "min": 20, "max": 400}]
        )
        self.assertIn(
            "10 frames: 13.8 ms on average, and 48.0 ms the slowest (--frame 3)", self.ran.stderr
        )
        self.assertRegex(self.ran.stderr, r" 20 +20 +400  enemies\n")
        markdown = self.call(LAPSE, "report", "run.lapse", "--format", "markdown").stdout
        self.assertIn("| 20 | 20 | 400 | enemies |", markdown)

    def test_one_frame(self):
        for source in ("run.lapse", SOURCE / "tests/samples/v1-frames.lapse"):
            report = self.report(source, "--frame", "3")
            self.assertEqual((sums(report), report["elapsed"]), (SLOW_FRAME, 48 * MS))
            self.assertEqual(
                (report["counters"][0]["last"], zones(report)["ai"]["p50"]), (400, None)
            )
        self.assertEqual(sums(self.report("run.lapse", "--frame", "0"))["ai"], (1, 2 * MS, 2 * MS))

    def test_the_title_says_which_frame(self):
        for ago, words in ((0, "in the newest frame"), (1, "1 frame ago"), (3, "3 frames ago")):
            self.assertIn(words, self.call(LAPSE, "report", "run.lapse", "--frame", ago).stdout)

    def test_smoothing_follows_the_formula(self):
        for smoothing, settling in (("fast", 800), ("slow", 2500)):
            mean = square = 0
            for number, ai in enumerate([2] * 6 + [40] + [2] * 3):
                kept = 0 if number < 3 else 0.1 ** ((ai + 8) / settling)
                mean, square = kept * mean + (1 - kept) * ai, kept * square + (1 - kept) * ai**2
            found = zones(self.report("run.lapse", "--smooth", smoothing))
            self.assertAlmostEqual(found["ai"]["self"], mean * MS, places=3)
            self.assertAlmostEqual(
                found["ai"]["heat"], min(1, 2 * (square - mean**2) ** 0.5 / mean)
            )
            self.assertEqual((found["update"]["heat"], found["update"]["calls"]), (0, 1))
            table = self.call(
                LAPSE, "report", "run.lapse", "--smooth", smoothing, "--format=csv"
            ).stdout
            row = next(row for row in csv.DictReader(io.StringIO(table)) if row["name"] == "ai")
            self.assertAlmostEqual(float(row["self"]), mean * MS, places=3)

    def test_a_frame_that_is_not_there(self):
        self.assertIn("from 0 to 9", self.refusal("report", "run.lapse", "--frame", "10"))
        self.assertIn("only one", self.refusal("report", "run.lapse", "--frame=0", "--smooth=fast"))
        self.assertIn("is not one", self.refusal("report", "run.lapse", "--for", "1s"))
        self.assertIn("such as 10s", self.refusal("report", "run.lapse", "--for", "soon"))
        self.profile(FIGURES, "known")
        self.assertIn("no frames", self.refusal("report", "run.lapse", "--smooth", "fast"))


class TightMemory(Case):
    def test_the_history_shrinks_before_zones_overflow(self):
        alone = self.profile(FRAMES, "crowded", 0, LAPSE_MEMORY="2M")
        crowded = self.profile(FRAMES, "crowded", 4000, LAPSE_MEMORY="2M")
        self.assertEqual((len(crowded["zones"]), warnings(crowded)), (4150, {}))
        self.assertTrue(128 <= crowded["frames"]["kept"] < alone["frames"]["kept"] / 2)
        oldest = crowded["frames"]["kept"] - 1
        for ago in (0, oldest):
            figures = sums(self.report("run.lapse", "--frame", ago))
            self.assertEqual(set(figures.values()), {(1, 101499 - ago, 101499 - ago)})

    def test_frames_are_kept_even_if_names_have_filled_the_profile(self):
        report = self.profile(FRAMES, "full_before_frames", LAPSE_MEMORY="1M")
        self.assertEqual((report["frames"]["count"], warnings(report)), (300, {}))
        self.assertGreaterEqual(report["frames"]["kept"], 128)


class Printing(Case):
    def printed(self, *command, **variables):
        lines = self.call(*command, **variables).stderr.splitlines()
        form = r"\[(\S+) \d+\] ( *[a-z ]+): [\d.]+ [nµm]?s(, average [\d.]+ [nµm]?s)?"
        return Counter(re.fullmatch(form, line)[2] for line in lines)

    def test_threads_print_whole_lines_indented_by_nesting(self):
        for clock in ("counter", "tick"):
            printed = self.printed(FRAMES, "echoes", LAPSE_ECHO="load*", LAPSE_CLOCK=clock)
            self.assertEqual(printed, {"load level": 1000, "    load mesh": 1000, "printed": 1})

    def test_end_print_alone_gives_the_time_that_the_report_has(self):
        report = self.profile(FRAMES, "echoes")
        shown, unit = re.match(r"\[main \d+\] printed: ([\d.]+) (m?s)\n", self.ran.stderr).groups()
        shown_ns = float(shown) * (MS if unit == "ms" else 1000 * MS)
        self.assertAlmostEqual(shown_ns / zones(report)["printed"]["total"], 1, delta=0.01)

    def test_it_works_across_libraries(self):
        plugins = [program(f"libplugin_{name}.so") for name in ("first", "second")]
        printed = self.printed(PROCESSES, "loads_plugins", *plugins, LAPSE_ECHO="*")
        self.assertEqual(list(printed), ["  first plugin", "  second plugin", "host"])

    def test_a_wrong_factor_is_explained(self):
        for factor in ("0", "1.5", "0,5"):
            report = self.profile(FIGURES, "known", LAPSE_ECHO_SMOOTH=factor)
            self.assertIn("above 0 and up to 1", self.ran.stderr)
            self.assertEqual(calls(report)["parse"], 3)
