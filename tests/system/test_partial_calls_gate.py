"""Comparing runs whose calls are known in part."""

import json

from made_up_counts import APP, save_counts
from support import LAPSE, Case, zones

GATE = ("--event", "calls", "--fail-above", 1)


def without(script, *words):
    return "\n".join(line for line in script.splitlines() if not any(w in line for w in words))


def sides(change):
    return change["before"], change["after"]


class Comparison(Case):
    def diff(self, before, after, *options, status=0):
        save_counts(self, before, "before.lapse")
        save_counts(self, after, "after.lapse")
        return self.call(LAPSE, "diff", "before.lapse", "after.lapse", *options, status=status)

    def data(self, before, after, *options, status=0):
        done = self.diff(before, after, "--format", "json", *options, status=status)
        return json.loads(done.stdout)

    def test_equal_calls_pass_whatever_the_samples_say(self):
        after = without(APP, "time") + "\ntime 3 main parse qsort@libc.so.6\nlost 900"
        found = self.data(APP, after, "--event", "calls", "--fail-above", 0)
        self.assertEqual((found["certainty"], sides(found["total"])), ("exact", (8781, 8781)))
        verdicts = {name: zone["verdict"] for name, zone in zones(found).items()}
        self.assertEqual(verdicts.pop("qsort"), "unknown")
        self.assertEqual((set(verdicts.values()), found["uncounted"]), ({"same"}, 1))
        self.assertNotIn("(lapse)", verdicts)
        self.assertIn("the calls of 1 function are unknown", self.diff(APP, after, *GATE).stdout)

    def test_a_function_that_is_called_more_fails(self):
        self.diff(APP, APP + "calls 10 parse", *GATE)
        said = self.diff(APP, APP + "calls 11 parse", *GATE, status=1).stderr
        expected = "lapse: 'parse' grew from 1,000 to 1,011 calls, +1.1%, above the limit of 1%.\n"
        self.assertEqual(said, expected)

    def test_a_system_function_is_judged_by_its_edges(self):
        after = APP + "edge 6300 emit malloc@libc.so.6"
        malloc = zones(self.data(APP, after, *GATE, status=1))["malloc"]
        self.assertEqual((malloc["fails"], malloc["on_edges"]), (True, True))
        self.assertEqual(
            (sides(malloc["self"]), sides(malloc["calls"])), ((700, 7000), (None, None))
        )

    def test_a_counted_function_can_be_new_or_gone(self):
        rows = zones(self.data(APP, APP.replace("tiny", "small"), *GATE))
        self.assertEqual((rows["tiny"]["verdict"], rows["small"]["verdict"]), ("vanished", "new"))

    def test_an_unknown_count_is_neither_zero_nor_gone(self):
        after = without(APP, "calls 2000 emit")
        emit = zones(self.data(APP, after, "--event", "calls"))["emit"]
        self.assertEqual((emit["verdict"], sides(emit["self"])), ("unknown", (2000, None)))
        self.assertRegex(self.diff(APP, after, "--event", "calls").stdout, r"2,000 → \? +emit\n")
        for first, second in (APP, after), (after, APP):
            self.assertIn("cannot judge 'emit'", self.diff(first, second, *GATE, status=2).stderr)

    def test_an_unknown_edge_is_not_left_out_of_a_sum(self):
        after = APP + "edge 0 emit malloc@libc.so.6"
        self.assertIn("cannot judge 'malloc'", self.diff(APP, after, *GATE, status=2).stderr)

    def test_what_a_run_could_not_have_counted_is_not_gone(self):
        before = APP + "calls 900 inner@libc.so.6\ncalls 900 step@helper\n"
        after = APP + "calls 900 step@helper\n"
        self.assertIn("cannot judge 'inner'", self.diff(before, after, *GATE, status=2).stderr)
        static_helper = APP + "unknown 1 5"
        self.assertIn(
            "cannot judge 'step'", self.diff(after, static_helper, *GATE, status=2).stderr
        )

    def test_a_run_that_counted_nothing_is_refused(self):
        nothing = without(APP, "calls", "edge")
        for before, after in (nothing, nothing), (APP, nothing), (nothing, APP):
            said = self.diff(before, after, *GATE, status=2).stderr
            self.assertIn("none of its calls could be counted", said)

    def test_time_is_compared_with_the_calls_beside_it(self):
        after = APP + "time 50 main (lapse)\ncalls 5 parse"
        rows = zones(self.data(APP, after, "--fail-above", 30))
        self.assertEqual(sides(rows["parse"]["calls"]), (1000, 1005))
        self.assertEqual(sides(rows["malloc"]["calls"]), (None, None))

    def test_time_in_counters_fails_only_through_the_whole(self):
        found = self.data(APP, APP + "time 900 main (lapse)", "--fail-above", 5, status=1)
        self.assertEqual((found["total_fails"], zones(found)["(lapse)"]["fails"]), (True, False))
