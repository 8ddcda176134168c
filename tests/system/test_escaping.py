"""Names that mean something in a format stay text there. tests/consumers has more readers."""

import csv
import gzip
import io
import json
import re
import shutil
import unittest
from xml.etree import ElementTree

from support import FIGURES, LAPSE, Case

MARKUP = [
    *("\\", "a\\|b", "\\N \\G \\l", '"', "'", "a,b", "a;b", "]]>", "<!--", "<?x", "<b>", "&"),
    *("&amp;", "&nbsp;", "&#1;", "&#xFFFE;", "&nothing;", "%s%n", "{a|b}", "(1)", "(1) a", "#"),
    *("`a`", "*a*", "_a_", "~~a~~", "![a](b)", "[^1]", "$a$", "www.a.com/a*", "http://a.com/a*"),
    *("__proto__", "計算", "\U0001f600", "\U0001f468\u200d\U0001f4bb", "\ufffd"),
]
CONTROLS = [
    *"\x01\x08\x0b\x0c\x1b\x7f\x85\x9b\u2028\u2029\ufeff",
    *"\u061c\u200e\u200f\u202a\u202e\u2066\u2069",
    *"\ufdd0\ufdef\ufffe\uffff\U0001fffe\U0010ffff",
]
# A surrogate, a pair of them, too long a form, too high a number, and half a character.
NOT_UTF8 = [b"\xed\xa0\x80", b"\xed\xa0\xbd\xed\xb8\x80", b"\xc0\xbc", b"\xf4\x90\x80\x80", b"\xe8"]


def escaped(name):
    return "".join(f"\\x{byte:02x}" for byte in (name if name in NOT_UTF8 else name.encode()))


SHOWN = MARKUP + [escaped(name) for name in CONTROLS + NOT_UTF8]
AS_GIVEN = MARKUP + CONTROLS + [escaped(name) for name in NOT_UTF8]


class Escaping(Case):
    def setUp(self):
        super().setUp()
        # The first name is also the thread's, and the first few are in the command line.
        names = [*reversed(CONTROLS), *MARKUP, *NOT_UTF8]
        self.json = self.profile(FIGURES, "names", *names, LAPSE_TIMELINE=1)

    def text(self, format, *options):
        command = "report", "run.lapse", "--format", format, "--top", "1000"
        return self.call(LAPSE, *command, *options).stdout

    def export(self, *options):
        self.call(LAPSE, "export", "run.lapse", "-o", "out", "--format", *options)
        return (self.folder / "out").read_bytes()

    def test_svg_is_well_formed_and_shows_each_name(self):
        drawn = self.call(LAPSE, "graph", "run.lapse", "-o", "graph.svg", "--top", "100")
        groups = ElementTree.parse(self.folder / "graph.svg").iterfind(".//*[@class='node']")
        self.assertCountEqual([group.find("{*}text").text for group in groups], SHOWN)
        self.assertEqual(drawn.stderr, "")

    def test_json_has_each_name_that_is_utf8_as_it_was(self):
        self.assertCountEqual([zone["name"] for zone in self.json["zones"]], AS_GIVEN)

    def test_csv(self):
        rows = csv.DictReader(io.StringIO(self.text("csv", "--threads")), strict=True)
        self.assertCountEqual([row["name"] for row in rows], SHOWN)

    def test_chrome_and_speedscope(self):
        events = json.loads(self.export("chrome"))["traceEvents"]
        self.assertCountEqual([event["name"] for event in events if event["ph"] == "X"], SHOWN)
        frames = json.loads(self.export("speedscope"))["shared"]["frames"]
        self.assertCountEqual([frame["name"] for frame in frames], SHOWN)

    def test_callgrind_reads_back(self):
        self.export("callgrind")
        self.assertCountEqual([zone["name"] for zone in self.report("out")["zones"]], SHOWN)

    def test_no_control_reaches_an_output_that_has_no_way_to_hold_it(self):
        outputs = [self.text(format, "--threads").encode() for format in ("text", "markdown")]
        outputs += [self.export("folded", "--threads"), self.export("callgrind")]
        outputs += [gzip.decompress(self.export("pprof", "--threads"))]
        for output in outputs:
            self.assertIn(b"xbf", output)
            for name in CONTROLS:
                self.assertFalse(name > "\x7f" and name.encode() in output, ascii(name))

    def as_on_github(self, markdown):
        extensions = "-e table -e autolink -e strikethrough -e footnotes --unsafe".split()
        html = self.call("cmark-gfm", *extensions, input=markdown).stdout
        return ElementTree.fromstring(f"<body>{html}</body>")

    @unittest.skipUnless(shutil.which("cmark-gfm"), "cmark-gfm is missing")
    def test_markdown_cells_are_plain_text_on_github(self):
        cells = [row[-1] for row in self.as_on_github(self.text("markdown")).find("table/tbody")]
        self.assertCountEqual([cell.text for cell in cells], SHOWN)
        self.assertEqual([child.tag for cell in cells for child in cell], [])

    @unittest.skipUnless(shutil.which("cmark-gfm"), "cmark-gfm is missing")
    def test_a_name_at_the_start_of_a_markdown_line_makes_no_list_or_heading(self):
        paths = ["===", "- a", "1. a"]
        costs = [f"ob={path}\nfn=0x{i}\n1 10\n" for i, path in enumerate(paths)]
        (self.folder / "run.lapse").write_text("events: Ir\n" + "".join(costs))
        page = self.as_on_github(self.text("markdown"))
        (note,) = [block for block in page if "debug symbols" in block.text]
        self.assertCountEqual(re.split("\n *", "".join(note.itertext()))[1:], paths)
