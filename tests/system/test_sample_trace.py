"""--trace gives a sampled program's stacks and waits over time."""

import json
import os
import platform
import signal
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from serving import ServingCase, in_own_namespaces
from support import LAPSE, MS, SOURCE, wait_until, warnings, zones

PROGRAMS = SOURCE / "tests" / "programs"
RUN = [LAPSE, "run", "--trace", "-o", "run.lapse"]


def overlap(span, start, end):
    return max(0, min(span["end"], end) - max(span["start"], start))


@unittest.skipUnless(platform.machine() == "x86_64", "stacks need frame pointers here")
class Trace(ServingCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program, cls.deny = (Path(folder.name) / name for name in ("phases", "deny_perf"))
        for path in cls.program, cls.deny:
            command = [os.environ["CC"], "-O1", "-D_GNU_SOURCE", "-pthread", "-o", path]
            subprocess.run([*command, PROGRAMS / f"{path.name}.c"], check=True)

    def read_spans(self):
        done = self.call(LAPSE, "export", "run.lapse", "--format=chrome", "-o", "-")
        self.spans = [
            event | {"start": 1000 * event["ts"], "end": 1000 * (event["ts"] + event["dur"])}
            for event in json.loads(done.stdout)["traceEvents"]
            if event["ph"] == "X"
        ]

    def trace(self, *arguments, before=(), options=(), **keywords):
        """Sets the phases, with the program's own times moved to the trace's."""
        ran = self.call(*before, *RUN, *options, self.program, *arguments, **keywords)
        self.read_spans()
        told = [line.split() for line in ran.stdout.splitlines()]
        shift = self.named(told[0][0])[0]["start"] - int(told[0][1])
        self.phases = [(name, int(start) + shift, int(end) + shift) for name, start, end in told]

    def named(self, name):
        return [span for span in self.spans if span["name"] == name]

    def waits(self, cause):
        return [s for s in self.spans if s["cat"] == "wait" and s["args"].get("text") == cause]

    def assert_shows_the_phases(self):
        for name, start, end in self.phases:
            inside = sum(overlap(span, start, end) for span in self.named(name))
            asleep = sum(overlap(span, start, end) for span in self.waits("sleep"))
            self.assertGreater(inside, 0.5 * (end - start), name)
            self.assertEqual(asleep > 0.5 * (end - start), name == "doze", name)

    def test_phases_become_spans_whose_sums_are_the_profiles(self):
        self.trace(150, "parse", "doze", "render", "parse")
        self.assert_shows_the_phases()
        self.assertLess(len(self.named("main")), 3)
        whole = zones(self.report("run.lapse", "--event=wall"))
        for name in "main", "parse", "doze", "render":
            total = sum(span["end"] - span["start"] for span in self.named(name))
            self.assertAlmostEqual(total / whole[name]["total"], 1, delta=0.25)

    def document(self, key):
        status, text = self.ask(f"/page/document/{key}")
        self.assertEqual(status, 200, text)
        return json.loads(text)

    def totals_between(self, measure, start, end):
        overview = self.document("overview/0/0/0/0")
        number = [known["name"] for known in overview["measures"]].index(measure)
        table = self.document(f"figures/0/1/0/{number};from={start:.0f};to={end:.0f}")["zones"]
        # A stretch that has none of the measure has no columns.
        totals = {column["key"]: column["values"] for column in table["columns"]}.get("total", [])
        labels = (overview["zones"][zone]["label"] for zone in table["zone"])
        return Counter(dict(zip(labels, totals)))

    @in_own_namespaces
    def test_a_stretch_has_what_the_thread_did_then(self):
        self.trace(200, "parse", "doze", "render")
        self.serve("run.lapse")
        for name, start, end in self.phases:
            cpu, wait, wall = (self.totals_between(m, start, end) for m in ("cpu", "wait", "wall"))
            own = wait["(sleeping)"] if name == "doze" else cpu[name]
            self.assertAlmostEqual(own, 200 * MS, delta=70 * MS, msg=name)
            self.assertLess(cpu["main"] - cpu[name], 50 * MS, name)
            self.assertAlmostEqual(wall["main"] / (end - start), 1, delta=0.25, msg=name)
            self.assertAlmostEqual(wall["main"], cpu["main"] + wait["main"], delta=MS)

    def test_by_signal(self):
        self.trace(150, "parse", "doze", "render", before=[self.deny])
        self.assert_shows_the_phases()

    def test_a_killed_program(self):
        self.trace(150, "parse", "doze", "render", "die", status=137)
        self.assert_shows_the_phases()

    def test_a_killed_lapse(self):
        run = self.start(*RUN, self.program, 100, "parse", "hang", LAPSE_DIR=self.folder)
        self.addCleanup(os.killpg, run.pid, signal.SIGKILL)

        def has_saved_the_wait():
            export = [LAPSE, "export", self.folder / "run.lapse", "--format=chrome", "-o", "-"]
            return b'"hang"' in subprocess.run(export, capture_output=True).stdout

        wait_until(has_saved_the_wait)
        run.kill()
        self.read_spans()
        self.assertLessEqual(self.named("parse")[-1]["end"], self.named("hang")[0]["start"] + 1)
        self.assertAlmostEqual(self.named("main")[-1]["end"], self.named("hang")[-1]["end"], -1)
        self.assertTrue(self.named("hang")[-1]["args"]["open"])
        self.assertIn("wait", {span["cat"] for span in self.spans if "open" in span["args"]})

    def test_lost_samples_are_a_gap(self):
        self.trace(400, "stop_lapse", options=["--rate=10000"])
        if "samples-lost" not in warnings(self.report()):
            self.skipTest("this system had room for them all")
        lost = sum(span["end"] - span["start"] for span in self.spans if span["cat"] == "gap")
        self.assertGreater(lost, 100 * MS)

    def test_threads_that_run_together_never_share_a_track(self):
        self.trace(300, "crowd")
        self.assertEqual(len({span["tid"] for span in self.named("doze")}), 300)
