"""With --before, the web view has the figures of lapse diff."""

import base64
import json
import random
import re
import zlib

from serving import ServingCase
from support import LAPSE, program, warnings, zones

COMPARED = program("compared")
KEYS = ("overview/0/0/0/0", "figures/0/7/0/0")


class RepeatedRuns(ServingCase):
    def record(self, output, *words, status=0):
        self.call(LAPSE, "run", "-o", output, "--", COMPARED, *words, status=status)

    def served(self):
        self.serve("after", "--before", "before")
        return [json.loads(self.ask(f"/page/document/{key}")[1]) for key in KEYS]

    def exported(self):
        done = self.call(LAPSE, "export", "after", "--before", "before", "--format=html", "-o", "-")
        packed = dict(re.findall(r'octet-stream" id="(.*?)">(.*?)<', done.stdout))
        return [json.loads(zlib.decompress(base64.b64decode(packed[key]))) for key in KEYS]

    def assert_as_in_diff(self, read):
        chance = random.Random(1)
        for side, runs in (("before/", 3), ("after/", 7)):
            for run in range(runs):
                names = ["steady", "all", "rare"][: 3 - run % 2] + chance.choices("xyz", k=5)
                self.record(side, "zones", *(w for n in names for w in (n, chance.randrange(999))))
        diff = json.loads(self.call(LAPSE, "diff", "before", "after", "--format", "json").stdout)
        overview, after = read()
        self.assertEqual([side["runs"] for side in overview["sides"]], [3, 7])
        table = after["zones"]
        columns = {column["key"]: column for column in table["columns"]}
        labels = [overview["zones"][zone]["label"] for zone in table["zone"]]
        self.assertEqual(labels, [zone["name"] for zone in diff["zones"]])
        self.assertEqual(columns["verdict"]["texts"], [zone["verdict"] for zone in diff["zones"]])
        for side, figures in ("before", after["before"]), ("after", after):
            paths, ending = figures["paths"], "-before" * (side == "before")
            self.assertAlmostEqual(paths["inZones"], diff["total"][side])
            for row, zone in enumerate(table["zone"]):
                expected = zones(diff)[overview["zones"][zone]["label"]]
                path = paths["zone"].index(zone)
                for key in ("calls", "self", "total"):
                    self.assertAlmostEqual(
                        columns[key + ending]["values"][row], expected[key][side]
                    )
                    self.assertAlmostEqual(paths[key][path], expected[key][side])

    def test_the_server(self):
        self.assert_as_in_diff(self.served)

    def test_the_export(self):
        self.assert_as_in_diff(self.exported)

    def test_a_crash_on_the_earlier_side_is_told(self):
        self.record("before", "ends", "killed", status=137)
        self.record("after", "ends", 0)
        self.serve("after", "--before", "before")
        run = json.loads(self.ask("/page/document/run/0/1/0/0")[1])
        diff = json.loads(self.call(LAPSE, "diff", "before", "after", "--format", "json").stdout)
        self.assertEqual(run["warnings"][0]["code"], "run-killed")
        self.assertEqual(warnings(run).keys(), warnings(diff).keys())

    def test_overloads_that_moved_have_the_labels_of_diff(self):
        for side, shift in ("before", 0), ("after", 10):
            functions = "".join(
                f"fn=step({kind})\n{line + shift} {line + shift}\n"
                for line, kind in ((1, "int"), (5, "char"))
            )
            (self.folder / side).write_text(
                f"creator: callgrind-3.19.0\nevents: Ir\nfl=a.cpp\n{functions}"
            )
        expected = ["step (a.cpp:11)", "step (a.cpp:15)"]
        table = self.call(LAPSE, "diff", "before", "after").stdout
        self.assertEqual(re.findall("step.*", table), expected)
        self.serve("after", "--before", "before")
        overview, after = (
            json.loads(self.ask(f"/page/document/{key}")[1]) for key in (KEYS[0], "figures/0/1/0/0")
        )
        self.assertEqual(
            [overview["zones"][id]["label"] for id in after["zones"]["zone"]], expected
        )

    def test_the_processes_of_one_run_are_not_taken_for_repeats(self):
        (self.folder / "forks").mkdir()
        self.call(COMPARED, "forks", LAPSE_DIR="forks")
        self.assertIn("lapse merge", self.refusal("serve", "forks", "--before", "forks"))
