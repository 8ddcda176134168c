"""lapse report: its views, its formats, and what it says about bad input."""

import csv
import html
import io
import lzma
import re
import zipfile

from markdown_it import MarkdownIt

from support import FIGURES, FRAMES, LAPSE, MS, SOURCE, Case, sums, zones

KNOWN = {
    "main": (2, 12 * MS, 22 * MS),
    "parse": (3, 11 * MS, 14 * MS),
    "token": (3, 3 * MS, 3 * MS),
    "load": (1, 1 * MS, 5 * MS),
}


class KnownProfile(Case):
    def setUp(self):
        super().setUp()
        self.json = self.profile(FIGURES, "known")

    def text(self, *options):
        return self.call(LAPSE, "report", "run.lapse", *options).stdout

    def test_json_has_the_exact_figures(self):
        self.assertEqual(sums(self.json), KNOWN)
        head = [self.json[key] for key in ("unit", "clock", "ticks_per_second", "elapsed")]
        self.assertEqual(head, ["ns", "supplied", 10**9, 27 * MS])
        parse = zones(self.json)["parse"]
        self.assertEqual((parse["min"], parse["max"], parse["bytes"]), (4 * MS, 5 * MS, 3 << 20))
        self.assertTrue(parse["file"].endswith("figures.c") and parse["line"] > 0)
        self.assertEqual(zones(self.json)["main"]["max_depth"], 2)
        self.assertEqual(self.json["warnings"], [])
        [process] = self.json["processes"]
        self.assertEqual(
            (process["command"], process["state"]), ([str(FIGURES), "known"], "exited")
        )
        self.assertEqual([thread["name"] for thread in self.json["threads"]], ["main", "helper"])

    def test_edges_add_up_to_their_zone(self):
        for zone in self.json["zones"]:
            into = [edge for edge in self.json["edges"] if edge["callee_id"] == zone["id"]]
            for figure in ("calls", "self", "total"):
                self.assertEqual(sum(edge[figure] for edge in into), zone[figure])

    def test_flat_view(self):
        title, _, *table = self.text().splitlines()
        self.assertTrue(
            title.endswith(" known    27.0 ms    2 threads    clock: supplied at 1.00 GHz")
        )
        self.assertEqual(
            table,
            [
                "     self      %    total      %  calls      p50      p99      max  depth    bytes  bandwidth  zone",
                "  12.0 ms  44.4%  22.0 ms  81.5%      2  2.00 ms  22.0 ms  22.0 ms      2                      main",
                "  11.0 ms  40.7%  14.0 ms  51.9%      3  5.00 ms  5.00 ms  5.00 ms         3.00 MB   214 MB/s  parse",
                "  3.00 ms  11.1%  3.00 ms  11.1%      3  1.00 ms  1.00 ms  1.00 ms                             token",
                "  1.00 ms   3.7%  5.00 ms  18.5%      1  5.00 ms  5.00 ms  5.00 ms                             load",
            ],
        )

    def labels(self, *options):
        header, *rows = self.text(*options).splitlines()[2:]
        return [row[header.index("zone") :] for row in rows]

    def test_tree_view_shows_paths(self):
        paths = ["main", "  parse", "    token", "load", "  parse", "    token"]
        self.assertEqual(self.labels("--view", "tree"), paths)
        tree = self.report("run.lapse", "--view", "tree", "--zone", "parse")["tree"]
        rows = [(row["depth"], row["name"], row["total"] // MS) for row in tree]
        self.assertEqual(
            rows, [(0, "parse", 10), (1, "token", 2), (0, "parse", 4), (1, "token", 1)]
        )

    def test_graph_view_splits_a_zone_among_its_callers(self):
        self.assertEqual(
            self.labels("--zone", "parse"), ["  from main", "  from load", "parse", "  to token"]
        )
        graph = self.report("run.lapse", "--view", "graph", "--zone", "parse")["graph"]
        self.assertEqual(
            [(row["role"], row["calls"], row["self"] // MS, row["total"] // MS) for row in graph],
            [("caller", 2, 8, 10), ("caller", 1, 3, 4), ("zone", 3, 11, 14), ("callee", 3, 3, 3)],
        )

    def test_graph_view_marks_calls_to_a_zone_that_is_open_already(self):
        self.assertEqual(
            self.labels("--zone", "main"),
            ["  from (root)", "  from main (again)", "main", "  to parse", "  to main (again)"],
        )

    def test_a_zone_may_be_a_glob_but_a_name_comes_first(self):
        self.assertEqual(self.labels("--view", "flat", "--zone", "*n"), ["main", "token"])
        (self.folder / "app.out").write_text("events: Ir\nfn=operator*\n1 9\nfn=operator+\n1 5\n")
        report = self.report("app.out", "--view", "flat", "--zone", "operator*")
        self.assertEqual(list(zones(report)), ["operator*"])

    def test_the_title_of_mixed_clocks_has_no_tick_period(self):
        # The period is known only if the run lasts for some ticks.
        lasting = ["sh", "-c", 'sleep 0.1 | "$0" obeys os', FRAMES]
        self.call(LAPSE, "run", "--clock", "tick", "-o", "a.lapse", *lasting)
        self.call(LAPSE, "run", "--clock", "os", "-o", "b.lapse", FRAMES, "obeys", "os")
        self.call(LAPSE, "merge", "-o", "run.lapse", "a.lapse", "b.lapse")
        self.assertIn("clock: tick every", self.call(LAPSE, "report", "a.lapse").stdout)
        self.assertRegex(self.text(), r"clock: mixed( at .*)?\n")

    def test_costly_functions_without_a_name_are_traced_to_their_binary(self):
        functions = [("bare.so", "0x10", 50), ("bare.so", "0x20", 20), ("stub", "0x30", 1)]
        functions += [("app", "main", 40)]
        lines = "".join(f"ob=/{binary}\nfn={name}\n1 {cost}\n" for binary, name, cost in functions)
        (self.folder / "app.out").write_text(f"events: Ir\n{lines}")
        text = self.call(LAPSE, "report", "app.out").stdout
        self.assertTrue(text.endswith("debug symbols of:\n  /bare.so\n"), text)

    def test_sort_and_top(self):
        self.assertEqual(
            list(zones(self.report("run.lapse", "--sort", "total"))),
            ["main", "parse", "load", "token"],
        )
        self.assertEqual(
            list(zones(self.report("run.lapse", "--sort=CALLS", "--top=2"))), ["parse", "token"]
        )
        self.assertIn("… and 3 more", self.text("--top", "1"))
        tree = self.report("run.lapse", "--view", "tree", "--top", "3")["tree"]
        self.assertEqual([row["name"] for row in tree], ["main", "parse", "load"])

    def test_threads_are_split(self):
        main, helper = self.report("run.lapse", "--threads")["threads"]
        self.assertEqual(sums(main)["parse"], (2, 8 * MS, 10 * MS))
        self.assertEqual(sums(helper)["parse"], (1, 3 * MS, 4 * MS))
        self.assertRegex(self.text("--threads"), r'thread \d+ "helper"\n.*zone\n.*parse\n')

    def test_csv_has_the_same_figures(self):
        rows = csv.DictReader(io.StringIO(self.text("--format", "csv")))
        self.assertEqual(
            {r["name"]: (int(r["calls"]), int(r["self"]), int(r["total"])) for r in rows}, KNOWN
        )

    def test_a_folder_adds_its_files_up(self):
        self.call(FIGURES, "known", LAPSE_DIR=".")
        (self.folder / "notes.txt").write_text("not a profile")
        self.assertEqual(sums(self.report("."))["parse"], (6, 22 * MS, 28 * MS))

    def test_each_bad_file_is_named_for_what_it_is(self):
        good = (self.folder / "run.lapse").read_bytes()
        files = {
            "empty": b"",
            "truncated": good[:-8],
            "not a lapse profile": b"GIF89a" + good,
            "newer": good[:8] + b"\x63" + good[9:],
            "damaged": good[:600] + b"\xff" * (len(good) - 600),
        }
        for cause, content in files.items():
            (self.folder / "bad.lapse").write_bytes(content)
            self.assertRegex(
                self.refusal("report", "bad.lapse"), f"^lapse: bad.lapse .*{cause}.*\n +[A-Z]"
            )
        self.assertIn("It is a binary. `lapse hotspots`", self.refusal("report", FIGURES))
        self.assertIn("gone.lapse is missing", self.refusal("report", "gone.lapse"))
        (self.folder / "none").mkdir()
        self.assertIn("no *.lapse file", self.refusal("report", "none"))

    def test_a_file_in_a_wrapping_says_how_to_take_that_off(self):
        good = (self.folder / "run.lapse").read_bytes()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("run.lapse", good)
        files = {
            "xz -dc": lzma.compress(good),
            "with unzip": packed.getvalue(),
            "iconv": "events: Ir\nfn=main\n1 1\n".encode("utf-16"),
            "git lfs pull": b"version https://git-lfs.github.com/spec/v1\n",
        }
        for cure, content in files.items():
            (self.folder / "wrapped").write_bytes(content)
            self.assertIn(cure, self.refusal("report", "wrapped"))

    def test_a_wrong_call_says_what_is_right(self):
        self.assertIn("Did you mean `lapse report`?", self.refusal("reprot"))
        self.assertIn("Did you mean --format?", self.refusal("report", "run.lapse", "--fromat=csv"))
        self.assertIn("has no option -t.", self.refusal("report", "--threads", "-top", "5"))
        self.assertIn("--help takes no value", self.refusal("report", "--help=all"))
        self.assertIn("flat|tree|graph", self.refusal("report", "run.lapse", "--view", "pie"))
        self.assertIn("whole number", self.refusal("report", "run.lapse", "--top", "-1"))
        self.assertIn("--top needs a value", self.refusal("report", "run.lapse", "--top"))
        self.assertIn(
            "Did you mean 'parse'?", self.refusal("report", "run.lapse", "--zone", "Parse")
        )
        self.assertIn("Usage: lapse report SOURCE", self.refusal("report"))
        self.assertNotIn("....", self.refusal("cc"))

    def test_output_that_cannot_be_written_is_an_error(self):
        done = self.call("sh", "-c", f"{LAPSE} report run.lapse >/dev/full", status=2)
        self.assertIn("No space left", done.stderr)


class Help(Case):
    def test_every_command_has_help(self):
        commands = re.findall(r"^  (\w+) ", self.call(LAPSE, "--help").stdout, re.MULTILINE)
        self.assertLessEqual({"run", "report"}, set(commands))
        for command in commands:
            self.assertIn(f"Usage: lapse {command}", self.call(LAPSE, command, "--help").stdout)
        self.assertRegex(self.call(LAPSE, "--version").stdout, r"^lapse \d+\.\d+\.\d+\n$")


class AwkwardNames(Case):
    NAMES = [
        'a "b", c',
        "two\nlines",
        "</script><b>",
        "\x1b[2J",
        "=1+1",
        "計算",
        "a|*b*_`c`_ [d](e)&amp;\\",
        "T<" * 10000,
    ]

    def setUp(self):
        super().setUp()
        self.json = self.profile(FIGURES, "names", *self.NAMES, b"bad\xff")

    def shown(self, form):
        return self.call(LAPSE, "report", "run.lapse", "--format", form).stdout

    def escaped(self):
        return [n.replace("\n", "\\n").replace("\x1b", "\\x1b") for n in self.NAMES] + ["bad\\xff"]

    def test_json_keeps_them(self):
        self.assertEqual(list(zones(self.json)), self.NAMES + ["bad\\xff"])
        self.assertEqual(self.json["threads"][0]["name"], self.NAMES[0])

    def test_text_has_one_aligned_line_for_each(self):
        header, *rows = self.shown("text").splitlines()[2:]
        self.assertEqual([row[header.index("zone") :] for row in rows], self.escaped())

    def test_csv_holds_no_formula(self):
        names = [row["name"] for row in csv.DictReader(io.StringIO(self.shown("csv")))]
        self.assertEqual(
            names[:6], ['a "b", c', "two\nlines", "</script><b>", "\\x1b[2J", "'=1+1", "計算"]
        )

    def test_markdown_renders_them_as_plain_text(self):
        page = MarkdownIt().enable("table").render(self.shown("markdown"))
        cells = re.findall(r'<td style="text-align:left">([^<]*)</td>', page)
        self.assertEqual([html.unescape(cell) for cell in cells], self.escaped())

    def test_markdown_renders_a_slow_calls_name_as_plain_text(self):
        self.profile(FIGURES, "names", "sort<int>", LAPSE_SLOW="sort*=1ns")
        page = MarkdownIt().render(self.shown("markdown"))
        self.assertIn("sort&lt;int&gt;", page.split("slow call")[1])


class OldProfiles(Case):
    def test_the_samples_of_every_format_version_still_open(self):
        for sample in ("v1-saved.lapse", "v1-live.lapse"):
            report = self.report(SOURCE / "tests" / "samples" / sample)
            self.assertEqual(sums(report), KNOWN)
            self.assertEqual(zones(report)["parse"]["p50"], 5 * MS)
            self.assertEqual(report["elapsed"], 27 * MS)

    def test_the_samples_with_functions_and_edges_still_open(self):
        report = self.report(SOURCE / "tests/samples/v2-functions.lapse")
        self.assertEqual(sums(report)["shop::Lock::~Lock"], (1000, 100_000, 100_000))
        self.assertEqual(zones(report)["main"]["file"], "tests/programs/hooked/throwing.cpp")
        report = self.report(SOURCE / "tests/samples/v2-callgrind.lapse")
        self.assertEqual(sums(report), {"main": (1, 20, 420), "work": (3, 400, 400)})
        self.assertEqual(report["unit"], "instructions")
