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
        self.assertEqual(overview["runs"], [3, 7])
        for side, figures in ("before", after["before"]), ("after", after):
            table, paths = figures["zones"], figures["paths"]
            columns = {column["key"]: column["values"] for column in table["columns"]}
            self.assertAlmostEqual(paths["inZones"], diff["total"][side])
            self.assertEqual(len(table["zone"]), len(diff["zones"]))
            for row, zone in enumerate(table["zone"]):
                expected = zones(diff)[overview["zones"][zone]["label"]]
                path = paths["zone"].index(zone)
                for key in ("calls", "self", "total"):
                    self.assertAlmostEqual(columns[key][row], expected[key][side])
                    self.assertAlmostEqual(paths[key][path], expected[key][side])

    def test_the_server(self):
        self.assert_as_in_diff(self.served)

    def test_the_export(self):
        self.assert_as_in_diff(self.exported)

    def test_a_crash_on_the_earlier_side_is_told(self):
        self.record("before", "ends", "killed", status=137)
        self.record("after", "ends", 0)
        self.serve("after", "--before", "before")
        overview = json.loads(self.ask(f"/page/document/{KEYS[0]}")[1])
        self.assertIn("run-killed", warnings(overview["measures"][0]))

    def test_the_processes_of_one_run_are_not_taken_for_repeats(self):
        (self.folder / "forks").mkdir()
        self.call(COMPARED, "forks", LAPSE_DIR="forks")
        self.assertIn("lapse merge", self.refusal("serve", "forks", "--before", "forks"))
