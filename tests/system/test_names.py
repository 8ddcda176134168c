"""C++ functions get readable names, and every command prints and accepts the same ones."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import LAPSE, LINK_FLAGS, SOURCE, Case, calls, not_sanitized

PROGRAM = SOURCE / "tests/programs/names.cpp"
COROUTINE_PARTS = ["download", "download (coroutine body)", "download (coroutine destroy)"]


def line_of(text):
    (number,) = [i for i, line in enumerate(PROGRAM.read_text().splitlines(), 1) if text in line]
    return number


MEASURE = f"measure<…> (names.cpp:{line_of('void measure(')})"
SCALE_BY_INT = f"scale (names.cpp:{line_of('void scale(int')})"
SCALE_BY_DOUBLE = f"scale (names.cpp:{line_of('void scale(double')})"


def rows(table):
    """The labels of a text table, whose last column is the zone."""
    lines = table.splitlines()
    header = next(i for i, line in enumerate(lines) if line.endswith("  zone"))
    column = len(lines[header]) - len("zone")
    body = lines[header + 1 :] + [""]
    return [line[column:] for line in body[: body.index("")]]


class Names:
    compiler = ""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.object = Path(folder.name) / "names.o"
        flags = ["-std=c++20", "-O1", "-g", "-c", PROGRAM, "-o", cls.object]
        subprocess.run([LAPSE, "cc", cls.compiler, *flags], check=True)

    def run_program(self, *exclusions):
        options = [word for name in exclusions for word in ("--exclude", name)]
        link = [self.compiler, *LINK_FLAGS, "-pthread", self.object, "-o", "app"]
        self.call(LAPSE, "cc", *options, *link)
        return self.profile("./app", LAPSE_CLOCK="os")

    def labels(self, source="run.lapse", *options):
        return rows(self.call(LAPSE, "report", source, *options).stdout)

    def test_what_the_compiler_makes_has_a_name_of_its_own(self):
        found = calls(self.run_program())
        self.assertEqual([name for name in found if re.search(r"_Z|\$_|_GLOBAL|__cxx", name)], [])
        self.assertEqual(found["download"], 1)
        self.assertGreaterEqual(found["download (coroutine body)"], 2)
        self.assertEqual(found["download (coroutine destroy)"], 1)
        self.assertIn("net::Client::send<…> (coroutine body)", found)
        self.assertEqual(found["Both::~Both (deleting)"], 1)
        self.assertEqual(found["by_concept<…>"], 1)
        self.assertEqual(found["by_clause<int>"], 1)
        self.assertEqual(found["by_clause<int>(int)::Local::run"], 1)
        self.assertEqual(len([name for name in found if re.match("by_clause.*lambda", name)]), 1)

    def test_functions_without_hooks_are_named_too(self):
        self.run_program()
        for name in "Both::draw (thunk)", "static initializers":
            self.assertRegex(
                self.call(LAPSE, "annotate", "app", name).stdout, "_ZThn|thunk|_GLOBAL"
            )

    def test_each_label_chooses_its_own_zone(self):
        report = self.run_program()
        labels = self.labels()
        self.assertLessEqual({f"{MEASURE} #1", f"{MEASURE} #2", SCALE_BY_INT}, set(labels))
        self.assertEqual(len(set(labels)), len(report["zones"]))
        for label in labels:
            with self.subTest(label):
                self.assertEqual(self.labels("run.lapse", "--view=flat", "--zone", label), [label])
                self.call(LAPSE, "annotate", "run.lapse", label)
        for number, count in (1, 1), (2, 4):
            listing = self.call(LAPSE, "annotate", "run.lapse", f"{MEASURE} #{number}").stdout
            self.assertEqual(listing.splitlines()[0], f"{MEASURE} #{number}")
            self.assertRegex(listing, rf"calls {count}\b")

    def test_a_label_that_was_cut_short_is_accepted(self):
        self.run_program()
        self.assertEqual(
            self.labels("run.lapse", "--view=flat", "--zone", "…sure<… #2"), [f"{MEASURE} #2"]
        )
        self.assertIn(
            "no zone named", self.refusal("report", "run.lapse", "--zone", f"{MEASURE} #3")
        )

    def test_every_command_prints_the_same_labels(self):
        self.run_program()
        labels = set(self.labels())
        folded = self.call(LAPSE, "export", "run.lapse", "--format=folded", "-o", "-").stdout
        stacks = [line.rsplit(" ", 1)[0].split(";") for line in folded.splitlines()]
        self.assertLessEqual({label for stack in stacks for label in stack}, labels)
        speedscope = self.call(
            LAPSE, "export", "run.lapse", "--format=speedscope", "-o", "-"
        ).stdout
        frames = json.loads(speedscope)["shared"]["frames"]
        self.assertEqual({frame["name"] for frame in frames} - {"(root)"}, labels)
        diff = self.call(LAPSE, "diff", "run.lapse", "run.lapse", "--top=1000").stdout
        self.assertEqual({label for label in labels if f"  {label}\n" not in diff}, set())
        # One thread called only one of the two.
        by_thread = self.call(LAPSE, "report", "run.lapse", "--threads").stdout
        self.assertEqual(re.findall(r"measure<.*", by_thread).count(f"{MEASURE} #2"), 2)

    def test_numbers_do_not_depend_on_the_order_of_calls(self):
        self.run_program()
        self.call(LAPSE, "run", "-o", "other.lapse", "--", "./app", "other order")
        for source in "run.lapse", "other.lapse":
            table = self.call(
                LAPSE, "report", source, "--view=flat", "--format=csv", "--zone", f"{MEASURE} #2"
            )
            self.assertEqual(table.stdout.splitlines()[1].split(",")[3], "4")

    def test_a_binary_takes_a_label_too(self):
        self.run_program()
        self.assertIn("scale(double)", self.call(LAPSE, "annotate", "app", SCALE_BY_DOUBLE).stdout)
        self.call(LAPSE, "annotate", "app", "download (coroutine body)")

    def test_exclude_takes_a_name_with_its_parts_or_one_label(self):
        before = set(calls(self.run_program()))
        after = self.run_program("download", "Both::~Both (deleting)", SCALE_BY_INT)
        self.assertEqual(before - set(calls(after)), {*COROUTINE_PARTS, "Both::~Both (deleting)"})
        self.assertEqual(
            [zone["full_name"] for zone in after["zones"] if zone["name"] == "scale"],
            ["scale(double)"],
        )

    def test_slow_takes_a_label(self):
        self.run_program()
        run = [LAPSE, "run", "-o", "slow.lapse", "--slow", f"{SCALE_BY_INT}=1ns", "--", "./app"]
        ran = self.call(*run, LAPSE_CLOCK="os")
        slow_calls = ran.stderr.split("slow calls")[1]
        self.assertIn(SCALE_BY_INT, slow_calls)
        self.assertNotIn(SCALE_BY_DOUBLE, slow_calls)


class Gcc(Names, Case):
    compiler = "g++"


@not_sanitized
@unittest.skipUnless(shutil.which("clang++-19"), "no clang that mangles concepts is installed")
class Clang(Names, Case):
    compiler = "clang++-19"


class Symbols(Case):
    def names(self, *symbols):
        """The full names that annotate finds in an object file with functions of these symbols."""
        source = [
            f'void f{i}(void) __asm__("{s}"); void f{i}(void) {{}}' for i, s in enumerate(symbols)
        ]
        (self.folder / "a.c").write_text("\n".join(source))
        self.call("gcc", "-c", "a.c")
        return [
            self.call(LAPSE, "annotate", "a.o", s).stdout.split("  ")[0].splitlines()[0]
            for s in symbols
        ]

    def test_symbols_of_other_compilers_are_read(self):
        expected = {
            "_Z1fIiEvT_Q1AIS0_E": "void f<int>(int) requires A<int>",
            "_Z4loadP14_Z4loadi.Frame.actor": "load(int) (coroutine body)",
            "_Z4loadi.__await_suspend_wrapper__await": "load(int) (coroutine await)",
            "_Z3sumi.resolver": "sum(int) (CPU resolver)",
            "_Z3sumi.isra.0": "sum(int)",
            "_ZN9._anon_123getEv": "._anon_12::get()",
            "__tls_init_tp": "__tls_init_tp",
        }
        self.assertEqual(self.names(*expected), list(expected.values()))

    def test_a_symbol_nested_beyond_reason_stays_as_it_is(self):
        for depth in 8000, 100_000:
            (name,) = self.names("_Z1f" + "P" * depth + "iQ")
            self.assertRegex(name, "^_Z1fPPP")
