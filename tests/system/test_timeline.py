"""Asking for a timeline and for slow calls, and its gaps. tests/unit checks what they hold."""

import json

from serving import ServingCase
from support import FIGURES, LAPSE, SOURCE, Case, not_sanitized


class SlowCalls(Case):
    def slow_calls(self, *arguments):
        self.ran = self.call(LAPSE, "run", "-o", "run.lapse", *arguments)
        return [(call["name"], call["duration"]) for call in self.report()["slow_calls"]]

    def test_they_are_listed_and_saved(self):
        self.assertEqual(
            self.slow_calls("--slow", "lo?d=1ms", "--", FIGURES, "known"), [("load", 5_000_000)]
        )
        self.assertRegex(self.ran.stderr, r"5.00 ms +\S+ ms  load, in thread")

    @not_sanitized
    def test_a_function_is_found_by_its_name(self):
        self.call(LAPSE, "cc", "g++", "-O2", SOURCE / "tests/programs/hooked/throwing.cpp")
        self.assertEqual(
            self.slow_calls("--slow", "shop::order=500ns", "./a.out"), [("shop::order", 1000)] * 8
        )
        self.assertNotIn("not kept", self.ran.stderr)
        (self.folder / "script").write_text("./a.out\n")
        self.assertEqual(self.slow_calls("--slow", "shop::order=500ns", "sh", "script"), [])
        self.assertIn("not kept", self.ran.stderr)

    def test_a_wrong_rule_is_refused_and_an_unknown_name_is_noted(self):
        self.assertIn("frame=20ms", self.refusal("run", "--slow", "frame=20", FIGURES))
        self.assertIn(
            "no timeline", self.refusal("run", "--timeline", "--engine=callgrind", FIGURES)
        )
        self.assertEqual(self.slow_calls("--slow", "nothing=1ms", FIGURES, "known"), [])
        self.assertIn("no such zone", self.ran.stderr)
        self.slow_calls("--slow", "prase=1ms", FIGURES, "known")
        self.assertIn("Did you mean 'parse'?", self.ran.stderr)


class Gaps(ServingCase):
    def gaps_after(self, switches):
        """A frame of 10 ms comes before and after each switch."""
        pid = self.start_obeying()
        self.tell("frame 2")
        for switch in switches:
            self.call(LAPSE, "ctl", pid, "timeline", *switch.split())
            self.tell("frame 2")
        self.serve(pid)
        overview = json.loads(self.ask("/page/document/overview/0/0/0/0")[1])
        return [[end / 1e6 for end in gap] for gap in overview["processes"][0]["timelineGaps"]]

    def test_a_switch_that_changes_nothing_is_none(self):
        self.assertEqual(self.gaps_after(["", "", "off", "off"]), [[30, 50], [0, 10]])

    def test_the_earliest_gap_stands_for_the_switches_that_are_forgotten(self):
        self.assertEqual(
            self.gaps_after(["", "off"] * 4 + [""]), [[80, 90], [60, 70], [40, 50], [0, 40]]
        )
