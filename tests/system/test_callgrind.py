"""Callgrind files as a source: small ones written here, and real ones from valgrind."""

import re
import shutil
import unittest
from collections import Counter

from support import FIGURES, LAPSE, Case, calls, edge_calls, sums, warnings, zones

PLAIN = """events: Ir
fl=app.c
fn=main
3 10
cfn=parse
calls=2 20
4 70
cfi=io.c
cfn=load
calls=1 5
5 20
fn=parse
20 40
cfi=io.c
cfn=load
calls=3 5
21 30
fl=io.c
fn=load
5 50
"""
PLAIN_SUMS = {"main": (1, 10, 100), "parse": (2, 40, 70), "load": (4, 50, 50)}

COMPRESSED = """# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 42
cmd:  ./app in.txt
positions: instr line
events: Ir
summary: 100

ob=(1) /bin/app
fl=(1) app.c
fn=(1) main
0x1000 3 10
cfn=(2) parse
calls=2 +0x100 20
+4 +1 70
cfi=(2) io.c
cfn=(3) load
calls=1 0x2000 5
+5 * 20

fn=(2)
0x1100 20 15
jcnd=1/2 +8 *
* *
fi=(3) inline.h
+2 -13 20
fe=(1)
+3 21 5
cfi=(2)
cfn=(3)
calls=3 0x2000 5
* * 30

fl=(2)
fn=(3)
0x2000 5 50

totals: 100
"""

RECURSIVE = """
static volatile int sink;
static inline __attribute__((always_inline)) void spin(int n) { while (n--) sink++; }
__attribute__((noinline)) void odd(int n);
__attribute__((noinline)) void even(int n) { spin(100); if (n) odd(n - 1); sink++; }
__attribute__((noinline)) void odd(int n) { spin(300); if (n) even(n - 1); sink++; }
int main(void) { for (int i = 0; i < 50; i++) even(9); return 0; }
"""


class CallgrindCase(Case):
    def write(self, content, name="app.out"):
        (self.folder / name).write_bytes(content.encode())
        return name

    def read(self, content, *options):
        return self.report(self.write(content), *options)


class Format(CallgrindCase):
    def test_costs_calls_and_edges(self):
        report = self.read(PLAIN)
        self.assertEqual((report["unit"], report["engine"]), ("instructions", "callgrind"))
        self.assertEqual(sums(report), PLAIN_SUMS)
        self.assertEqual(
            {(e["caller"], e["callee"]): (e["calls"], e["total"]) for e in report["edges"]},
            {
                ("(root)", "main"): (1, 100),
                ("main", "parse"): (2, 70),
                ("main", "load"): (1, 20),
                ("parse", "load"): (3, 30),
            },
        )
        load = zones(report)["load"]
        self.assertEqual((load["file"], load["line"], load["p50"]), ("io.c", 5, None))

    def test_compressed_names_relative_positions_jumps_and_inlined_files(self):
        report = self.read(COMPRESSED)
        self.assertEqual((sums(report), warnings(report)), (PLAIN_SUMS, {}))
        self.assertEqual(zones(report)["parse"]["file"], "app.c")
        self.assertEqual(report["processes"][0]["command"], ["./app", "in.txt"])

    def test_as_other_editors_save_it(self):
        for content in (
            COMPRESSED.replace("\n", "\r\n"),
            "\ufeff" + COMPRESSED,
            COMPRESSED.replace("\n", " \n\n# a remark\n"),
            COMPRESSED.replace(" ", "\t").rstrip(),
        ):
            report = self.read(content)
            self.assertEqual((sums(report), warnings(report)), (PLAIN_SUMS, {}))

    def test_events(self):
        content = "events: Dr Ir D1mr\nfn=f\n1 5 0x100000000 2\n2 1 3\n"
        self.assertEqual(sums(self.read(content))["f"][1], 2**32 + 3)
        report = self.read(content, "--event", "D1mr")
        self.assertEqual((report["unit"], sums(report)["f"][1]), ("D1mr", 2))
        self.assertIn("Dr Ir D1mr", self.refusal("report", "app.out", "--event", "Bc"))
        self.assertEqual(self.read("events: Hits Misses\nfn=f\n1 5 6\n")["unit"], "Hits")

    def test_parts_add_up_whatever_the_order_of_their_events(self):
        first = "part: 1\nevents: Ir Dr\nfl=(1) a.c\nfn=(1) f\n1 5 100\ntotals: 5 100\n"
        second = "part: 2\nevents: Dr Ir\nfl=(1)\nfn=(1)\n1 100 7\ntotals: 100 7\n"
        report = self.read(first + second + "part: 3\nevents: Ir\ntotals: 0\n")
        self.assertEqual((sums(report), warnings(report)), ({"f": (1, 12, 12)}, {}))

    def test_a_process_without_the_event_is_not_taken_for_free(self):
        parts = [
            f"pid: {pid}\nevents: {event}\nfn=f\n1 5\n" for pid, event in ((1, "Ir"), (2, "Dr"))
        ]
        (self.folder / "joined").write_text("".join(parts))
        self.assertIn("process 2 in joined has no event 'Ir'", self.refusal("report", "joined"))

    def test_functions_of_one_name_in_two_files_stay_apart(self):
        report = self.read("events: Ir\nfl=a.c\nfn=init\n1 5\nfl=b.c\nfn=init\n1 7\n")
        self.assertEqual({z["file"]: z["self"] for z in report["zones"]}, {"a.c": 5, "b.c": 7})

    def test_cpp_names_are_shortened(self):
        full = "int ns::Box::size(std::vector<int> const&) const"
        zone = self.read(f"events: Ir\nfn={full}\n1 5\n")["zones"][0]
        self.assertEqual((zone["name"], zone["full_name"]), ("ns::Box::size", full))

    def test_other_writers_names_stay_whole(self):
        names = ["<method 'read' of 'file' objects>", "walk (tree.py:12)", "it's"]
        content = "events: Ticks\nob=(8)\n" + "".join(f"fi=~\nfn={name}\n0 1\n" for name in names)
        self.assertEqual(set(zones(self.read(content))), set(names))

    def test_a_lifetime_in_a_name_is_not_a_caller(self):
        names = ["<&'a T as Debug>::fmt", "<&'a W as Write>::put", "run<for<'a, 'b> fn(&'a u8)>"]
        names += ["operator<(A, A) &"]
        content = "creator: callgrind-3.19.0\nevents: Ir\n"
        for name in names:
            content += f"fn={name}\n1 1\nfn={name}'2\n1 2\nfn={name}'2'main\n1 4\n"
        self.assertEqual(
            {z["full_name"]: z["self"] for z in self.read(content)["zones"]},
            dict.fromkeys(names, 7),
        )

    def test_a_bad_line_is_named_by_its_number(self):
        for bad in (
            "what is this",
            "7 x",
            "7 -1",
            "7 1 2",
            f"7 {2**64}",
            f"7 {2**64 - 1}",
            "fn=(9)",
            "fx=a",
            "calls=x 1",
            "calls=1 1\nfn=g",
            "calls=1 1",
        ):
            name = self.write(f"events: Ir\nfn=f\n1 1\ncfn=g\n{bad}\n")
            self.assertIn("app.out, line 5: ", self.refusal("report", name), bad)
        self.assertIn("line 2: ", self.refusal("report", self.write("fn=f\n1 1\n")))

    def test_a_file_cut_anywhere_gives_what_it_has_and_says_so(self):
        for size in range(COMPRESSED.index("ob="), len(COMPRESSED) - 1, 3):
            report = self.read(COMPRESSED[:size])
            self.assertIn("incomplete-file", warnings(report), size)
        self.assertEqual(sums(self.read(COMPRESSED.split("totals")[0])), PLAIN_SUMS)


class Recursion(CallgrindCase):
    def test_levels_belong_to_their_function(self):
        report = self.read(
            "events: Ir\nfn=main\n1 1\ncfn=f\ncalls=1 1\n1 30\n"
            "fn=f\n1 10\ncfn=f'2\ncalls=1 1\n1 20\n"
            "fn=f'2\n1 20\ncfn=f'2\ncalls=1 1\n1 10\n"
        )
        self.assertEqual(sums(report), {"main": (1, 1, 31), "f": (3, 30, 30)})
        edge = next(e for e in report["edges"] if e["caller"] == "f")
        self.assertEqual((edge["calls"], edge["total"], warnings(report)), (2, 0, {}))

    def test_a_cycle_without_levels_is_clamped_and_flagged(self):
        report = self.read(
            "events: Ir\nfn=main\n1 1\ncfn=a\ncalls=1 1\n1 60\n"
            "fn=a\n1 30\ncfn=b\ncalls=3 1\n1 90\n"
            "fn=b\n1 30\ncfn=a\ncalls=2 1\n1 60\n"
        )
        self.assertEqual(sums(report), {"main": (1, 1, 61), "a": (3, 30, 60), "b": (3, 30, 60)})
        self.assertEqual(warnings(report), {"total-estimated": 1})

    def test_a_very_deep_chain(self):
        depth = 100_000
        links = (f"fn=f{n}\n1 1\ncfn=f{n + 1}\ncalls=1 1\n1 {depth - n}\n" for n in range(depth))
        self.write(f"events: Ir\n{''.join(links)}fn=f{depth}\n1 1\n")
        shown = self.call(LAPSE, "report", "app.out", "--sort", "total", "--top", 1).stdout
        self.assertRegex(shown, r"100 k +100.0% +1 +100 k +f0\n")


class Commands(CallgrindCase):
    def test_only_the_tree_is_called_an_estimate(self):
        self.write(PLAIN)
        for format in ("text", "markdown"):
            for view in ("flat", "tree", "graph"):
                done = self.call(LAPSE, "report", "app.out", "--view", view, "--format", format)
                self.assertIn("parse", done.stdout)
                self.assertEqual("estimate" in done.stdout, view == "tree", done.stdout)

    def test_saved_and_drawn(self):
        before = self.read(COMPRESSED)
        self.call(LAPSE, "save", "app.out", "-o", "saved.lapse")
        after = self.report("saved.lapse")
        self.assertEqual((sums(after), after["unit"]), (PLAIN_SUMS, "instructions"))
        self.assertEqual(edge_calls(after), edge_calls(before))
        self.call(LAPSE, "graph", "app.out", "-o", "graph.dot")
        self.assertIn("70.0% total, 40.0% self", (self.folder / "graph.dot").read_text())

    def test_a_folder_adds_up_but_does_not_mix(self):
        self.write(PLAIN, "callgrind.out.1")
        self.write(PLAIN, "callgrind.out.2")
        self.write("", "callgrind.out.3")
        self.assertEqual(sums(self.report("."))["load"], (8, 100, 100))
        self.write(PLAIN.replace("Ir", "Dr"), "callgrind.out.3")
        self.assertRegex(self.refusal("report", "."), "mixes units: (?=.*instructions).*Dr")
        self.call(LAPSE, "save", "callgrind.out.1", "-o", "saved.lapse")
        self.profile(FIGURES, "known")
        self.assertIn("from callgrind with profiles from zones", self.refusal("report", "."))
        self.assertIn("no event 'Ir'", self.refusal("report", "run.lapse", "--event", "Ir"))


@unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")
class Valgrind(CallgrindCase):
    def record(self, *options):
        self.call("gcc", "-O1", "-g", "-o", "app", self.write(RECURSIVE, "app.c"))
        self.call("valgrind", "--tool=callgrind", "--callgrind-out-file=app.out", *options, "./app")
        return self.report("app.out")

    def test_self_costs_are_those_of_callgrind_annotate(self):
        report = self.record("--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes")
        listing = self.call(
            "callgrind_annotate", "--threshold=100", "--auto=no", "--show=Ir", "app.out"
        ).stdout
        expected, found = Counter(), Counter()
        for cost, name in re.findall(r"^ *([\d,]+) \(.*?%\)  [^:\n]*:([^\s']+)", listing, re.M):
            expected[re.sub(r"\.(part|isra|constprop|cold).*", "", name)] += int(
                cost.replace(",", "")
            )
        for zone in report["zones"]:
            found[zone["name"].split()[0]] += zone["self"]
        self.assertGreater(expected["odd"], 0)
        self.assertEqual(+found, +expected)

    def test_mutual_recursion_is_counted_once(self):
        for options in ([], ["--separate-callers=2"], ["--compress-strings=no"]):
            report = self.record(*options)
            even, odd = zones(report)["even"], zones(report)["odd"]
            self.assertEqual((calls(report)["even"], calls(report)["odd"]), (250, 250))
            self.assertEqual(even["total"], even["self"] + odd["self"])
            self.assertEqual(odd["total"], even["total"] - even["self"] // 5, options)

    def test_compressed_contexts_give_the_same_names_and_figures(self):
        for options in ([], ["--separate-callers=2"], ["--separate-recs=4"]):
            plain = self.record(*options)
            compressed = self.record("--compress-mangled=yes", *options)
            self.assertEqual(set(zones(compressed)), set(zones(plain)), options)
            for name in ("main", "even", "odd"):
                self.assertEqual(sums(compressed)[name], sums(plain)[name], options)
                self.assertEqual(zones(compressed)[name]["file"], zones(plain)[name]["file"])
