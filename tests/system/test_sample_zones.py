"""A sampled program's samples, waits and blocks go under the zones that were open."""

import os
import platform
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support import BUILD, LAPSE, MS, SANITIZED, SOURCE, Case, calls, not_sanitized, warnings, zones

PROGRAMS = SOURCE / "tests" / "programs"
OPTIONS = ["--engine=sample", "-o", "run.lapse"]
UNKNOWN = "(unknown zones)"
ZONES = {"outermost", "whole", "left", "right", "walk", "leaf", "child", "doze", UNKNOWN}


@unittest.skipUnless(platform.machine() == "x86_64", "stacks need frame pointers here")
class Zoned(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        # A sanitized library would need the sanitizer in the program too.
        library = [SOURCE / "lib" / "lapse.c"] if SANITIZED else [BUILD / "lib" / "liblapse.a"]
        cls.program = cls.build("zoned", "zoned.c", f"-I{SOURCE / 'lib'}", *library)
        cls.deny = cls.build("deny_perf", "deny_perf.c")

    @classmethod
    def build(cls, name, source, *flags):
        command = [os.environ["CC"], "-O1", "-g", "-D_GNU_SOURCE", f"-I{SOURCE / 'include'}"]
        output = cls.built / name
        subprocess.run([*command, PROGRAMS / source, *flags, "-pthread", "-o", output], check=True)
        return output

    def sample(self, scene, ms, *options, before=(), program=None, **keywords):
        command = [LAPSE, "run", *OPTIONS, *options, "--"]
        self.ran = self.call(*before, *command, program or self.program, scene, ms, **keywords)

    def paths(self, event="cpu"):
        """The open zones, the functions below them, and the figure of each path."""
        export = [LAPSE, "export", "run.lapse", "--format=folded", "-o", "-", "--event", event]
        for line in self.call(*export).stdout.splitlines():
            path, figure = line.rsplit(" ", 1)
            names = [name if name == UNKNOWN else name.split(" ")[0] for name in path.split(";")]
            count = next((i for i, name in enumerate(names) if name not in ZONES), len(names))
            yield tuple(names[:count]), names[count:], int(figure)

    def assert_lands_rightly(self, *workers, least=0.8):
        """Returns the share that is under unknown zones."""
        landed = Counter()
        seen = set()
        for opened, functions, ns in self.paths():
            for zone in (name[len("in_") :] for name in functions if name.startswith("in_")):
                innermost = opened[-1] if opened else "none"
                verdict = {zone: "right", UNKNOWN: "unknown"}.get(innermost, "wrong")
                landed[verdict] += ns
                seen |= {zone} if verdict == "right" else set()
        whole = sum(landed.values())
        self.assertLessEqual(landed["wrong"], whole / 50, landed)
        self.assertGreaterEqual(landed["right"], least * whole, landed)
        self.assertLessEqual(set(workers), seen)
        return landed["unknown"] / whole


class Samples(Zoned):
    def test_zones_that_take_turns_get_their_own_functions(self):
        self.sample("alternate", 200)
        self.assert_lands_rightly("left", "right", "whole")
        self.assertRegex(self.ran.stderr, r"(?s)their self time:.*%  left\n[^\n]*%  in_left\n")
        report = self.report()
        found = zones(report)
        self.assertEqual(found["left"]["self"], 0)
        self.assertGreaterEqual(found["whole"]["total"], found["alternate_for"]["total"] * 0.9)
        self.assertGreaterEqual(found["main"]["total"], found["whole"]["total"])
        self.assertEqual(calls(report)["in_left"], calls(report)["in_right"])
        self.assertIsNone(calls(report)["left"])

    def test_by_signal(self):
        self.sample("forks", 400, before=[self.deny])
        self.assert_lands_rightly("left", "right", "child", "none")

    def test_in_a_container(self):
        container = ["unshare", "--map-root-user", "--pid", "--fork"]
        if subprocess.run([*container, "true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a process namespace")
        self.call(LAPSE, "run", *OPTIONS, "--", *container, self.program, "threads", 300)
        if "sampled-by-signal" not in warnings(self.report()):
            self.assert_lands_rightly("left", "right", least=0.5)

    def test_threads(self):
        self.sample("threads", 200)
        self.assert_lands_rightly("left", "right", "whole")

    def test_threads_that_share_records_never_get_each_others_zones(self):
        self.sample("short_threads", 500)
        self.assert_lands_rightly("left", "right", least=0.2)

    def test_recursion_is_folded(self):
        self.sample("recurse", 100)
        self.assert_lands_rightly("walk", "leaf")
        self.assertLess(max(len(opened) for opened, _, _ in self.paths()), 6)

    def test_a_child_keeps_its_parents_zones_until_exec(self):
        self.sample("forks", 200)
        self.assert_lands_rightly("left", "whole", "child", "none")
        self.assertIn(("whole", "child"), [opened for opened, _, _ in self.paths()])

    def test_a_killed_program(self):
        self.sample("killed", 100, status=137)
        self.assert_lands_rightly("left", "right", "leaf")

    def test_clears_and_pauses(self):
        self.sample("paused", 400)
        self.assert_lands_rightly("left", "right", least=0.1)

    def test_fibers(self):
        self.sample("fibers", 200)
        self.assert_lands_rightly(least=0)

    def test_what_the_timeline_has_lost_is_under_the_zones_that_are_still_open(self):
        self.sample("unwatched", 60, LAPSE_TIMELINE="64K")
        self.assertGreater(self.assert_lands_rightly(least=0), 0.5)
        self.assertIn(("outermost", UNKNOWN), [opened for opened, _, _ in self.paths()])

    @not_sanitized
    def test_the_library_is_one_row(self):
        lib = BUILD / "lib"
        shared = self.build("shared", "zoned.c", f"-L{lib}", "-llapse", f"-Wl,-rpath,{lib}")
        for program in self.program, shared:
            self.sample("rush", 100, program=program, LAPSE_CLOCK="tick")
            self.assert_lands_rightly("left", "right", least=0.01)
            report = self.report()
            self.assertGreater(zones(report)["(lapse)"]["self"], 10 * MS)
            self.assertIsNone(calls(report)["(lapse)"])
            self.assertEqual([name for name in zones(report) if name.startswith("lapse_")], [])


class OtherMeasures(Zoned):
    def test_waits(self):
        self.sample("waits", 200)
        waited = Counter()
        for opened, functions, ns in self.paths("wait"):
            waited[opened] += ns if functions[-1:] == ["(sleeping)"] and "doze" in functions else 0
        self.assertEqual(set(+waited), {("whole", "left"), ("whole", "doze")})
        self.assertGreater(waited["whole", "doze"], waited["whole", "left"])
        tree = self.call(LAPSE, "report", "run.lapse", "--event=wait", "--view=tree").stdout
        self.assertRegex(tree, r"(?s) doze \(zone at \S*zoned.c:\d+\)\n.* doze \(zoned.c:\d+\)\n")

    @not_sanitized
    def test_every_block_is_under_its_zone(self):
        self.sample("allocates", 100, "--memory=all")
        sizes = {opened: n for opened, path, n in self.paths("allocated") if "allocate" in path}
        self.assertEqual(sizes, {("left",): 100_000, (): 1_000_000, ("right",): 10_000_000})
