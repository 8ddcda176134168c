"""Calls that are known for some functions and edges, and for no call path."""

import csv
import io
import json
import os
import re

from made_up_counts import APP, save_counts
from support import LAPSE, MS, Case, calls, edge_calls, sums, zones

KNOWN = {"main": 1, "parse": 1000, "emit": 2000, "tiny": 5000, "handler": 50}


class CountsCase(Case):
    def setUp(self):
        super().setUp()
        save_counts(self)

    def show(self, command, *options):
        return self.call(LAPSE, command, "run.lapse", *options).stdout

    def report_of(self, script, *options):
        save_counts(self, script)
        return self.report("run.lapse", *options)


class Reports(CountsCase):
    def test_functions_have_their_calls_or_null(self):
        report = self.report()
        self.assertEqual(calls(report), {**KNOWN, "malloc": None, "free": None, "(lapse)": None})
        self.assertEqual(sums(report)["tiny"], (5000, 0, 0))

    def test_edges_have_their_calls_or_null(self):
        expected = {
            ("(root)", "main"): None,
            ("main", "parse"): 1000,
            ("main", "emit"): None,
            ("main", "handler"): None,
            ("parse", "emit"): 2000,
            ("parse", "tiny"): 5000,
            ("parse", "malloc"): 700,
            ("parse", "(lapse)"): None,
            ("emit", "free"): 30,
        }
        self.assertEqual(edge_calls(self.report()), expected)

    def test_paths_have_no_calls(self):
        tree = self.report("run.lapse", "--view", "tree")["tree"]
        self.assertEqual([row["calls"] for row in tree], [None] * 6)

    def test_each_call_has_its_part_of_the_total(self):
        shown = {name: zone["per_call"] for name, zone in zones(self.report()).items()}
        self.assertEqual((shown["parse"], shown["tiny"], shown["malloc"]), (0.4 * MS, None, None))
        rows = csv.DictReader(io.StringIO(self.show("report", "--format", "csv")))
        shown = {row["name"]: (row["calls"], row["per_call"]) for row in rows}
        self.assertEqual((shown["parse"], shown["malloc"]), (("1000", "400000"), ("", "")))
        self.assertRegex(self.show("report"), r"1,000 +400 µs +parse\n")
        self.assertRegex(self.show("report", "--format", "markdown"), r"1,000 +\| +400 µs +\|")

    def test_a_short_list_is_not_padded_with_what_has_no_time(self):
        for sort in "self", "total":
            self.assertNotIn("tiny", self.show("report", "--top", 40, "--sort", sort))
        by_calls = self.report("run.lapse", "--top", 3, "--sort", "calls")
        self.assertEqual(list(calls(by_calls)), ["tiny", "emit", "parse"])

    def test_only_recursion_is_called_again(self):
        script = APP + "time 10 main parse main\nedge 3 parse main\n"
        save_counts(self, script)
        graph = self.show("report", "--view", "graph", "--zone", "parse")
        self.assertEqual(re.findall(r"(\w+) \(again\)", graph), ["main"])
        self.assertRegex(graph, r"2,000 +to emit\n")

    def test_one_note_tells_what_is_unknown(self):
        text = (
            "the calls of 14 functions are unknown: 12 are in system libraries, which "
            "`--calls all` counts; 2 have no safe place for a counter."
        )
        note = {"code": "calls-unknown", "count": 14, "text": text, "file": None, "line": None}
        self.assertEqual(self.report()["warnings"], [note])
        self.assertIn(f"\nnote: {text} [calls-unknown]\n", self.show("report"))

    def test_the_calls_can_be_the_shown_measure(self):
        report = self.report("run.lapse", "--event", "calls")
        expected = {name: (count, count, None) for name, count in KNOWN.items()}
        self.assertEqual(sums(report), {**expected, "malloc": (None,) * 3, "free": (None,) * 3})
        self.assertEqual(report["elapsed"], sum(KNOWN.values()))
        self.assertEqual(edge_calls(report)["parse", "malloc"], 700)
        self.assertIn("[paths-unknown]", self.show("report", "--event", "calls", "--view", "tree"))

    def test_inlining_neither_has_calls_nor_spoils_them(self):
        script = APP + "time 9 main ~parse\ntime 9 main ~helper\n"
        self.assertEqual(calls(self.report_of(script))["parse"], 1000)
        shown = zones(self.report("run.lapse", "--inlined"))
        self.assertEqual((shown["parse"]["calls"], shown["parse"]["per_call"]), (1000, None))
        self.assertIsNone(shown["helper"]["calls"])

    def test_a_listing_has_the_calls_that_are_known(self):
        source = "".join(
            f"int {name}(void) {{ return 0; }}\n" for name in ("main", "tiny", "plain")
        )
        self.call(os.environ["CC"], "-xc", "-", "-o", "app", input=source)
        save_counts(self, "time 5 main plain\ncalls 7 tiny")
        self.assertRegex(self.show("annotate", "tiny"), r"total 0 ns \(0.0%\) +calls 7 ")
        self.assertRegex(self.show("annotate", "plain"), r"total 5.00 ms \(100.0%\) +event cpu")
        self.assertIn("\ncalls 7\n", self.show("annotate", "tiny", "--event", "calls"))
        self.assertIn("\ncalls unknown\n", self.show("annotate", "plain", "--event", "calls"))


class Sums(CountsCase):
    def test_threads_add_up(self):
        script = APP + "thread 2\ntime 5 main parse\ncalls 0 main\ncalls 7 parse\n"
        report = self.report_of(script, "--threads")
        self.assertEqual((calls(report)["main"], calls(report)["parse"]), (1, 1007))
        self.assertEqual(edge_calls(report)["main", "parse"], 1000)
        self.assertEqual(calls(report["threads"][1]), {"main": 0, "parse": 7})

    def test_one_thread_without_a_count_makes_the_sum_unknown(self):
        script = APP + "thread 2\ntime 5 parse\nedge 4 parse tiny\nedge 0 parse emit\ncalls 1 emit"
        report = self.report_of(script, "--threads")
        self.assertEqual([calls(report)[n] for n in ("parse", "tiny", "emit")], [None, None, 2001])
        edges = edge_calls(report)
        self.assertEqual((edges["parse", "tiny"], edges["parse", "emit"]), (5004, None))
        self.assertEqual(calls(report["threads"][0])["parse"], 1000)

    def test_merging_keeps_counts_of_zero(self):
        save_counts(self, "time 5 main\ncalls 0 main\n", "child.lapse")
        self.call(LAPSE, "merge", "-o", "all.lapse", "run.lapse", "child.lapse")
        self.assertEqual(sums(self.report("all.lapse"))["main"], (1, 105 * MS, 1005 * MS))

    def test_a_process_that_counted_nothing_makes_every_sum_unknown(self):
        save_counts(self, "time 5 main\n", "plain.lapse", "uncounted")
        save_counts(self, APP, "last.lapse")
        for counted in "run.lapse", "last.lapse":
            self.call(LAPSE, "merge", "-o", "all.lapse", counted, "plain.lapse")
            report = self.report("all.lapse", "--threads")
            self.assertEqual({*calls(report).values(), *edge_calls(report).values()}, {None})
            self.assertIn("1 process did not count", report["warnings"][0]["text"])
            self.assertIn(1000, [calls(thread).get("parse") for thread in report["threads"]])

    def test_a_stretch_has_only_the_calls_made_in_it(self):
        later = APP + "time 5 main parse\ncalls 4 tiny\nedge 4 parse tiny\nedge 9 main handler\n"
        report = self.report_of(APP + "later 0\n" + later)
        self.assertEqual([calls(report)[name] for name in ("main", "parse", "tiny")], [0, 0, 4])
        edges = edge_calls(report)
        self.assertEqual((edges["parse", "tiny"], edges["main", "handler"]), (4, None))
        self.assertNotIn(("parse", "malloc"), edges)


class Pictures(CountsCase):
    def draw(self, *options):
        self.call(LAPSE, "graph", "run.lapse", "-o", "run.dot", *options)
        dot = (self.folder / "run.dot").read_text()
        nodes = {
            id: label.split("\\n")
            for id, label in re.findall(r'^  (z\d+) \[label="(.*?)"', dot, re.M)
        }
        edges = re.findall(r'(z\d+) -> (z\d+) \[label="(.*?)".*style=(\w+)', dot)
        return {lines[0]: lines[1:] for lines in nodes.values()}, {
            (nodes[a][0], nodes[b][0]): (*re.findall(r" (.*?)\\l", label), style)
            for a, b, label, style in edges
        }

    def test_known_counts_label_nodes_and_edges(self):
        nodes, edges = self.draw()
        self.assertEqual((nodes["parse"][1:], nodes["malloc"][1:]), (["1,000 calls"], []))
        self.assertEqual(edges["parse", "malloc"], ("6.0%", "700 calls", "solid"))
        self.assertEqual(edges["main", "handler"], ("10.0%", "solid"))

    def test_an_edge_that_a_tail_call_hides_is_drawn(self):
        self.assertEqual(self.draw()[1]["parse", "emit"], ("2,000 calls", "solid"))

    def test_the_calls_themselves_can_be_drawn(self):
        nodes, edges = self.draw("--event", "calls")
        self.assertEqual(nodes["tiny"], ["62.1%", "5,000 calls"])
        self.assertEqual(edges["parse", "tiny"], ("62.1%", "5,000 calls", "solid"))


class Exports(CountsCase):
    def export(self, format, *options):
        self.call(LAPSE, "export", "run.lapse", "--format", format, "-o", "out", *options)
        return self.folder / "out"

    def test_callgrind_has_the_known_counts_and_says_that_others_are_not(self):
        text = self.export("callgrind").read_text()
        self.assertRegex(text, r"cfn=\(\d+\) tiny\ncalls=5000 ")
        self.assertIn("1 stands for an unknown number", text)
        self.assertEqual(sums(self.report("out"))["parse"], (None, 300 * MS, 400 * MS))

    def test_pprof_gives_no_path_a_count_of_zero(self):
        self.export("pprof")
        self.assertEqual([measure["name"] for measure in self.report("out")["measures"]], ["cpu"])

    def test_calls_are_exported_as_stacks_of_one_function(self):
        folded = self.export("folded", "--event", "calls").read_text()
        self.assertEqual({n: int(c) for n, c in map(str.split, folded.splitlines())}, KNOWN)
        self.export("pprof", "--event", "calls")
        self.assertEqual({n: z["self"] for n, z in zones(self.report("out")).items()}, KNOWN)
        scope = json.loads(self.export("speedscope", "--event", "calls").read_text())
        self.assertEqual(sorted(scope["profiles"][0]["weights"]), sorted(KNOWN.values()))
