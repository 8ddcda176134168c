"""Sampled stacks are whole, or say that they are not. They never show a call that was not made."""

import collections
import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import LAPSE, SOURCE, Case, needs_root, not_sanitized

PROGRAMS = SOURCE / "tests" / "programs" / "stacks"
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
TRUNCATED = "(truncated)"


def has_part(stack, names):
    """Whether these follow each other. `*` stands for any number of functions."""
    pattern = "".join("(.*;)?" if name == "*" else re.escape(name) + ";" for name in names)
    return re.search(";" + pattern, ";" + ";".join(stack) + ";") is not None


@unittest.skipUnless(platform.machine() == "x86_64", "other CPUs have the kernel's stacks")
class Stacks(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chmod(folder.name, 0o755)
        cls.shapes = Path(folder.name) / "shapes"
        cls.sources = [PROGRAMS / "shapes.c", PROGRAMS / "bare.S"]
        flags = ["-O2", "-g", "-fomit-frame-pointer", "-pthread", "-Wl,-z,lazy"]
        subprocess.run([os.environ["CC"], *flags, *cls.sources, "-o", cls.shapes], check=True)

    def sample(self, *command, lapse=(LAPSE,), **variables):
        self.call(
            *lapse, "run", "--engine", "sample", "-o", "run.lapse", "--", *command, **variables
        )
        if any(w["code"] == "SAMPLED_BY_SIGNAL" for w in self.report()["warnings"]):
            self.skipTest("perf_event_open is denied")
        self.read_stacks()

    def read_stacks(self, *options):
        folded = self.call(LAPSE, "export", "run.lapse", "--format", "folded", "-o", "-", *options)
        self.stacks = collections.Counter()
        for line in folded.stdout.splitlines():
            names, ns = line.rsplit(" ", 1)
            stack = tuple(re.sub(r" #\d+$", "", name) for name in names.split(";"))
            if stack not in (("(kernel)",), ("(unsampled)",)):
                self.stacks[stack] += int(ns)

    def share(self, *names):
        held = sum(ns for stack, ns in self.stacks.items() if has_part(stack, names))
        return held / sum(self.stacks.values())

    def assert_mostly(self, *names, least=0.95):
        self.assertGreater(self.share(*names), least, self.stacks.most_common(8))

    def assert_all_under(self, outer, *inner):
        self.assertGreater(self.share(*inner), 0.02, self.stacks.most_common(8))
        self.assert_mostly(*outer, *inner, least=0.95 * self.share(*inner))

    def callers(self, name):
        return {s[i - 1] for s in self.stacks for i in range(1, len(s)) if s[i] == name}

    def test_deep_stacks_are_whole(self):
        for kilobytes in (300, 4000):
            with self.subTest(kilobytes):
                self.sample(self.shapes, "deep", kilobytes)
                self.assert_all_under(["_start", "*", "main", "deep", "descend"], "spin")

    # A sanitized lapse reads the stack long after the turn has ended.
    @not_sanitized
    def test_callers_that_take_turns_above_a_deep_stack_get_their_shares(self):
        for microseconds in (300, 40000):
            with self.subTest(microseconds):
                self.sample(self.shapes, "turns", microseconds)
                one = self.share("main", "turns", "one_caller", "descend")
                other = self.share("main", "turns", "other_caller", "descend")
                self.assertGreater(one + other, 0.9)
                self.assertAlmostEqual(one / (one + other), 0.75, delta=0.17)

    def test_what_has_replaced_a_deep_stack_is_not_its_caller(self):
        self.sample(self.shapes, "overwritten")
        self.assertLessEqual(self.callers("descend"), {"one_caller", TRUNCATED, "clock_gettime"})
        # Only samples tell where a call by pointer goes, so the first readings may be believed.
        self.assertLess(self.share("clock_gettime", "descend"), 0.1)
        self.assert_mostly("main", "overwritten", "one_caller", "descend", least=0.25)

    @needs_root
    @not_sanitized
    def test_an_ordinary_user_gets_deep_stacks_unless_the_process_forbids_it(self):
        os.chmod(self.folder, 0o777)
        lapse = [*AS_NOBODY, shutil.copy(LAPSE, self.folder)]
        self.sample(self.shapes, "deep", 300, lapse=lapse)
        self.assert_all_under(["main", "deep", "descend"], "spin")
        self.sample(self.shapes, "unreadable", 300, lapse=lapse)
        self.assertLessEqual(self.callers("descend"), {"deep", TRUNCATED})
        self.assert_all_under(["descend"], "spin")
        self.assertLessEqual({s[0] for s in self.stacks if "spin" in s}, {"_start", TRUNCATED})
        self.sample(self.shapes, "unreadable_and_slow", lapse=lapse)
        self.assert_all_under(["main", "unreadable_and_slow", "sink_slowly"], "spin")

    def test_a_handler_is_below_what_it_interrupted_on_either_stack(self):
        self.sample(self.shapes, "signals")
        self.assert_mostly("main", "signals", "interrupted", "*", "handler", "spin")

    def test_the_vdso_and_stubs_have_their_callers(self):
        self.sample(self.shapes, "library")
        self.assert_mostly("_start", "*", "main", "library")
        self.assert_mostly("read_clock", "clock_gettime", least=0.1)
        self.assertEqual(self.callers("pthread_testcancel"), {"call_libc"})
        self.assertLessEqual(self.callers("pthread_testcancel@plt"), {"call_libc"})
        self.assertLess(self.share(TRUNCATED), 0.005)

    def test_the_loader_and_lazy_binding_have_whole_stacks(self):
        self.sample(
            "sh",
            "-c",
            f"for i in $(seq 60); do {self.shapes}; done; {self.shapes} library",
            LD_BIND_NOT=1,
        )
        self.assertLess(self.share(TRUNCATED), 0.02, self.stacks.most_common(20))
        self.assert_mostly("main", "library", "call_libc", least=0.3)

    def test_large_and_aligned_frames(self):
        self.sample(self.shapes, "roomy")
        self.assert_mostly("main", "roomy", "*", "spin")
        self.assert_mostly("main", "roomy", "aligned", "spin", least=0.25)

    def test_code_without_rules_has_its_true_caller(self):
        self.sample(self.shapes, "without_rules")
        for name in ("bare_leaf", "bare_pusher", "bare_framed"):
            self.assertEqual(self.callers(name), {"without_rules"})
            self.assert_all_under(["_start", "*", "main", "without_rules"], name)

    def test_a_stack_that_cannot_be_followed_has_no_false_root(self):
        self.sample(self.shapes, "lost")
        self.assert_mostly(TRUNCATED, "bare_liar", least=0.8)

    def test_generated_code_is_passed_by_its_frame_pointer(self):
        self.sample(self.shapes, "generated")
        self.assert_mostly("main", "generated", "(generated code)", "called_back", "spin")

    def test_threads_and_fibers_have_first_functions(self):
        self.sample(self.shapes, "fibers")
        self.assertLess(self.share(TRUNCATED), 0.02)
        self.assert_mostly("in_thread", "spin", least=0.25)
        self.assert_mostly("in_fiber", "spin", least=0.25)
        self.assertEqual({s.index("in_fiber") for s in self.stacks if "in_fiber" in s}, {1})

    @not_sanitized
    def test_the_return_stubs_of_lapse_cc_are_passed_over(self):
        self.call(LAPSE, "cc", os.environ["CC"], "-O2", "-pthread", *self.sources, "-o", "hooked")
        self.sample("./hooked", "jumps")
        self.assert_all_under(["main", "jumps", "bare_framed"], "called_back")
        self.sample("./hooked", "recursion")
        self.assert_mostly("main", "recursion", "walk_a", least=0.9)

    def test_folded_recursion_has_only_true_calls_and_few_paths(self):
        self.sample(self.shapes, "recursion")
        total = {zone["name"]: zone["total"] for zone in self.report()["zones"]}
        self.assertAlmostEqual(total["walk_a"] / total["recursion"], 0.97, delta=0.03)
        self.assertLess(len({s[: s.index("spin")] for s in self.stacks if "spin" in s}), 10)
        for options, caller in (((), "walk_a"), (("--inlined",), "inlined_in_a")):
            self.read_stacks(*options)
            self.assertEqual(self.callers("walk_a"), {"recursion", "walk_b"})
            self.assertEqual(self.callers("walk_b"), {caller, "walk_c"})
            self.assertEqual(self.callers("walk_c"), {"walk_b"})
            self.assertEqual(self.callers("spin"), {caller})
            edges = self.report("run.lapse", *options)["edges"]
            self.assertEqual({e["caller"] for e in edges if e["callee"] == "walk_c"}, {"walk_b"})

    @unittest.skipUnless(shutil.which("go"), "needs Go")
    def test_goroutines_have_whole_stacks(self):
        self.call("go", "build", "-o", "routines", PROGRAMS / "routines.go")
        self.sample("./routines")
        self.assertLess(self.share(TRUNCATED), 0.05, self.stacks.most_common(8))
        self.assert_all_under(["main.work", "main.descend"], "main.spin")
