"""A callgrind file keeps all its events, and each gives the same figures once it is saved."""

import shutil
import unittest

from support import LAPSE, SOURCE, Case, sums

# Ir reaches `load` mostly through `parse`, and D1mr only through `check`.
EVENTS = """# callgrind format
events: Dr Ir D1mr
fl=app.c
fn=main
1 1 10
cfn=parse
calls=2 10
2 40 700
cfn=check
calls=1 20
3 9 190 8
fn=parse
10 10 400
cfn=load
calls=3 30
11 30 300
fn=check
20 4 90 1
cfn=load
calls=1 30
21 5 100 7
fn=load
30 35 400 7
"""
SUMS = {
    "Ir": {"main": (1, 10, 900), "parse": (2, 400, 700), "check": (1, 90, 190)},
    "Dr": {"main": (1, 1, 50), "parse": (2, 10, 40), "check": (1, 4, 9)},
    "D1mr": {"main": (1, 0, 8), "parse": (2, 0, 0), "check": (1, 1, 8)},
}
LOAD = {"Ir": (4, 400, 400), "Dr": (4, 35, 35), "D1mr": (4, 7, 7)}


class Events(Case):
    def save(self, content):
        (self.folder / "app.out").write_text(content)
        self.call(LAPSE, "save", "app.out", "-o", "saved.lapse")

    def rows(self, source, event, view):
        options = ["--event", event, "--view", view, "--format", "csv"]
        return sorted(self.call(LAPSE, "report", source, *options).stdout.splitlines())

    def assert_saved_is_the_same(self, *events):
        for event in events:
            for view in ("flat", "graph", "tree"):
                with self.subTest(event=event, view=view):
                    expected = self.rows("app.out", event, view)
                    self.assertGreater(len(expected), 1)
                    self.assertEqual(self.rows("saved.lapse", event, view), expected)

    def test_each_event_has_its_own_figures(self):
        self.save(EVENTS)
        for source in ("app.out", "saved.lapse", SOURCE / "tests/samples/v3-events.lapse"):
            self.assertEqual(self.report(source)["unit"], "instructions")
            for event, expected in SUMS.items():
                found = sums(self.report(source, "--event", event))
                self.assertEqual(found, {**expected, "load": LOAD[event]}, (source, event))
            self.assertEqual(sums(self.report(source, "--event", "calls"))["load"][:2], (4, 4))
        self.assert_saved_is_the_same(*SUMS, "calls")

    def test_each_event_has_its_own_tree(self):
        self.save(EVENTS)
        for event, expected in {
            "Ir": ["main;check;load 100", "main;parse;load 300"],
            "D1mr": ["main;check;load 7"],
        }.items():
            options = ["--event", event, "--format", "folded", "-o", "stacks"]
            self.call(LAPSE, "export", "saved.lapse", *options)
            stacks = (
                (self.folder / "stacks").read_text().replace("(estimated paths);", "").split("\n")
            )
            self.assertEqual(sorted(line for line in stacks if "load" in line), expected)

    def test_each_event_has_its_own_lines(self):
        self.save(EVENTS)
        for source in ("app.out", "saved.lapse"):
            shown = self.call(LAPSE, "annotate", source, "check", "--event", "D1mr").stdout
            self.assertRegex(shown, r" 1 +100.0% +app.c:20\n.*app.c:21 +\[\+7 in calls\]")

    def test_an_export_reads_back_with_every_measure(self):
        self.save(EVENTS)
        self.call(LAPSE, "export", "app.out", "--event", "Dr", "--format", "callgrind", "-o", "out")
        self.assertEqual(self.report("out")["unit"], "Dr")
        for event in (*SUMS, "calls"):
            back, original = (self.report(name, "--event", event) for name in ("out", "app.out"))
            self.assertEqual((back["unit"], sums(back)), (original["unit"], sums(original)))

    def test_an_event_that_only_a_later_part_has(self):
        self.save("events: Ir\nfn=f\n1 5\nevents: Bc Ir\nfn=g\n1 3 2\n")
        self.assertEqual(sums(self.report("saved.lapse", "--event", "Bc"))["g"], (1, 3, 3))
        self.assert_saved_is_the_same("Ir", "Bc")

    def test_an_event_named_calls_is_not_taken_for_the_calls(self):
        self.save("events: calls\nfn=f\n1 5\n")
        self.assertEqual(sums(self.report("saved.lapse")), {"f": (1, 5, 5)})

    @unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")
    def test_a_real_run_with_a_simulated_cache(self):
        options = ["--tool=callgrind", "--cache-sim=yes", "--callgrind-out-file=app.out"]
        self.call("valgrind", *options, "true")
        self.call(LAPSE, "save", "app.out", "-o", "saved.lapse")
        self.assert_saved_is_the_same("Ir", "D1mr", "calls")
