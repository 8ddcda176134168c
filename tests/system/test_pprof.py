"""pprof profiles, against what `go tool pprof` makes of them."""

import os
import re
import shutil
import unittest
from collections import Counter

from support import FIGURES, LAPSE, SOURCE, Case, warnings, zones

PROGRAMS = SOURCE / "tests" / "programs"


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def profile(samples, unit=b"count", drop=b"", keep=b"", usual=b""):
    """A sample is a stack of one-letter functions, the outermost first, and two values."""
    letters = sorted({ord(letter) for stack, _, _ in samples for letter in stack})
    texts = [b"", b"first", b"second", unit, drop, keep, usual]
    fields = [(1, message((1, name), (2, 3))) for name in (1, 2)] + [(7, 4), (8, 5), (14, 6)]
    for letter in letters:
        fields.append((5, message((1, letter), (2, len(texts)))))
        fields.append((4, message((1, letter), (4, message((1, letter))))))
        texts.append(bytes([letter]))
    for stack, first, second in samples:
        ids = [(1, ord(letter)) for letter in reversed(stack)]
        fields.append((2, message(*ids, (2, first), (2, second))))
    return message(*fields, *[(6, text) for text in texts])


def figures(report):
    return {z["name"]: (z["self"], z["total"]) for z in report["zones"] if z["total"]}


@unittest.skipUnless(shutil.which("go"), "Go is not installed")
class RealProfiles(Case):
    def pprof_figures(self, file, event, unit, *more):
        options = ["-top", "-nodefraction=0", f"-sample_index={event}", f"-unit={unit}", *more]
        top = self.call("go", "tool", "pprof", *options, file).stdout
        rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)", top, re.MULTILINE)
        self.assertTrue(rows)
        return {
            re.sub(r" \((partial-)?inline\)", "", name): (int(flat), int(cum))
            for flat, cum, name in rows
            if int(cum)
        }

    def test_every_function_and_sample_type_of_a_go_program(self):
        self.call("go", "build", "-o", "sampled", PROGRAMS / "sampled.go")
        self.call("./sampled")
        for file, event, unit in [
            ("cpu.pb.gz", "samples", "count"),
            ("cpu.pb.gz", "cpu", "ns"),
            ("heap.pb.gz", "alloc_objects", "count"),
            ("heap.pb.gz", "alloc_space", "B"),
            ("heap.pb.gz", "inuse_objects", "count"),
            ("heap.pb.gz", "inuse_space", "B"),
        ]:
            with self.subTest(event):
                ours = figures(self.report(file, "--event", event))
                self.assertEqual(ours, self.pprof_figures(file, event, unit))
                self.assertIn("main.(*store).fill", ours)
        listing = self.call(LAPSE, "annotate", "cpu.pb.gz", "main.(*store).fill").stdout
        self.assertRegex(listing, r"\d.*sort.Ints")

    def test_gperftools_addresses_are_named_from_the_program(self):
        flags = ["-O1", "-g", "-pthread"]
        self.call(os.environ["CXX"], *flags, PROGRAMS / "sampled.cpp", "-o", "sampled")
        self.call(
            "./sampled", LD_PRELOAD="libprofiler.so.0", CPUPROFILE="raw", CPUPROFILE_FREQUENCY=1000
        )
        if not (self.folder / "raw").exists():
            self.skipTest("gperftools is not installed")
        self.assertIn("go tool pprof -proto PROGRAM raw", self.refusal("report", "raw"))
        self.call("go", "tool", "pprof", "-proto", "-symbolize=none", "-output=bare", "raw")
        named = zones(self.report("bare"))
        self.assertGreater(named["count_up"]["self"], 0)
        self.assertGreaterEqual(named["work::spin"]["total"], named["count_up"]["total"])
        self.assertGreater(named["main"]["total"], 0)
        (self.folder / "sampled").unlink()
        report = self.report("bare")
        self.assertIn("binary-missing", warnings(report))
        self.assertTrue(any(name.startswith("sampled+0x") for name in zones(report)))


class MadeProfiles(Case):
    def read(self, content, *options):
        (self.folder / "made").write_bytes(content)
        return figures(self.report("made", *options))

    def test_the_usual_type_is_the_named_one_or_the_last(self):
        self.assertEqual(self.read(profile([("a", 1, 2)])), {"a": (2, 2)})
        self.assertEqual(self.read(profile([("a", 1, 2)], usual=b"first")), {"a": (1, 1)})

    def test_times_become_nanoseconds(self):
        self.assertEqual(self.read(profile([("a", 1, 2)], b"microseconds")), {"a": (2000, 2000)})

    def test_a_difference_becomes_two_measures(self):
        content = profile([("a", 1, 5), ("ab", 1, -3)])
        self.assertEqual(self.read(content), {"a": (5, 5)})
        lost = self.read(content, "--event", "second_decrease")
        self.assertEqual(lost, {"a": (0, 3), "b": (3, 3)})

    def test_dropped_frames_go_to_their_caller(self):
        content = profile([("axb", 0, 1), ("ay", 0, 2), ("xb", 0, 4)], drop=b"x|y", keep=b"y")
        self.assertEqual(self.read(content), {"a": (1, 3), "y": (2, 2), "x": (0, 4), "b": (4, 4)})

    def test_bad_files_are_refused(self):
        good = profile([("a", 1, 2)])
        for content, words in [
            (good[:-1], "cut short"),
            (good + message((2, message((1, 9), (2, 1), (2, 1)))), "a location that"),
            (good + message((2, message((2, 1)))), "one value for each"),
            (good + message((14, 99)), "a string that"),
            (profile([("a", 1, 1 << 62)], b"seconds"), "longer than"),
            (profile([("a", 1, 1)], drop=b"a{999}{999}"), "drop_frames"),
            (b"heap_v2/524288\n  t*: 1: 8 [0: 0]\n", "jeprof --collapsed"),
        ]:
            (self.folder / "bad").write_bytes(content)
            self.assertIn(words, self.refusal("report", "bad"))

    def test_an_export_comes_back(self):
        def sums(table):
            columns = ("self", "total", "calls")
            return Counter((z["name"], *(z.get(c) for c in columns)) for z in table["zones"])

        self.profile(FIGURES, "known")
        self.call(LAPSE, "export", "run.lapse", "--threads", "--format", "pprof", "-o", "out")
        before, after = self.report("run.lapse", "--threads"), self.report("out", "--threads")
        self.assertGreater(len(before["threads"]), 1)
        self.assertEqual(sums(after), sums(before))
        handled = {
            zone["name"]: zone["self"]
            for zone in self.report("out", "--event", "bytes")["zones"]
            if zone["self"]
        }
        self.assertTrue(handled)
        self.assertEqual(handled, {z["name"]: z["bytes"] for z in before["zones"] if z["bytes"]})
        self.assertEqual(*[[(t["name"], sums(t)) for t in r["threads"]] for r in (after, before)])
