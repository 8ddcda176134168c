"""Includes point one way: a folder uses only those that come before it here, and the
files inside a folder make no circle."""

import re
import unittest

from circles import circles_among, circles_in
from support import SOURCE

LAYERS = [
    "lib/os",
    "lib/agent lib/text",
    "lib/region",
    "lib/clock lib/count lib/profile",
    "lib/record lib/view",
    "lib/arch",
    "lib/api",
    "tool/cli",
    "tool/analysis tool/help",
    "tool/symbols tool/trace",
    "tool/count tool/import",
    "tool/callgrind tool/compile tool/sample",
    "tool/source",
    "tool/formats tool/run tool/tui",
    "tool/http",
    "tool/commands",
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer.split()}
# The writer and the reader meet only in the region's layout.
APART = {("lib/record", "lib/profile"), ("lib/view", "lib/clock"), ("lib/arch", "lib/view")}
# The recorder's own folders. Its two loose files are the hot path and the warnings.
RECORDER_LAYERS = "settings state names . frames timeline stack process events".split()


def includes():
    for path in sorted([*SOURCE.glob("lib/*/**/*.[chS]"), *SOURCE.glob("tool/*/**/*.[ch]")]):
        own = "/".join(path.relative_to(SOURCE).parts[:2])
        for name in re.findall(r'^#\s*include "([^"]*/[^"]*)"', path.read_text(), re.MULTILINE):
            top = "lib" if (SOURCE / "lib" / name).exists() else "tool"
            yield path.relative_to(SOURCE), own, f"{top}/{name.split('/')[0]}"


class Layers(unittest.TestCase):
    def test_no_include_points_up_or_sideways(self):
        found = list(includes())
        self.assertEqual({own for _, own, _ in found}, set(HEIGHTS))
        wrong = [
            f"{path} uses {used}"
            for path, own, used in found
            if used != own and (HEIGHTS[used] >= HEIGHTS[own] or (own, used) in APART)
        ]
        self.assertEqual(wrong, [])

    def test_the_recorders_folders_use_only_those_before_them(self):
        top = SOURCE / "lib/record"
        for path in top.rglob("*.[ch]"):
            own = RECORDER_LAYERS.index(str(path.parent.relative_to(top)))
            for used in re.findall(
                r'^#include "record/(?:(\w+)/)?', path.read_text(), re.MULTILINE
            ):
                self.assertLessEqual(RECORDER_LAYERS.index(used or "."), own, f"{path} uses {used}")

    def test_no_folder_has_a_circle(self):
        tops = [SOURCE / top for top in ("lib", "tool", "web/src")]
        folders = [path for top in tops for path in (top, *top.rglob("*")) if path.is_dir()]
        found = {str(folder.relative_to(SOURCE)): circles_in(folder) for folder in folders}
        self.assertEqual([f"{name}: {circle}" for name in found for circle in found[name]], [])
        self.assertEqual(circles_in(SOURCE / "tool/sample", with_subfolders=True), [])


def function(name, body=""):
    return f"int {name}(int first,\n    int second)\n{{\n    {body}\n}}\n"


class Finder(unittest.TestCase):
    def test_includes_count_from_a_source_and_from_its_header(self):
        files = {"a.c": '#include "x/a.h"\n#include "x/b.h"', "b.h": '#include "c.h"', "c.c": ""}
        self.assertEqual(circles_among(files, "x"), [])
        files["c.c"] = '#include "elsewhere/a.h"'
        self.assertEqual(circles_among(files, "x"), [])
        files["c.c"] = '#include "x/a.h"'
        self.assertEqual(
            circles_among(files, "x"), ["a includes b.h, b includes c.h, c includes a.h"]
        )

    def test_a_shared_header_hides_no_call(self):
        files = {"all.h": "int f(int, int);\nint g(int, int);\n"}
        files["a.c"] = '#include "x/all.h"\n' + function("f", "g(1, 2);")
        for body, expected in {
            "f(1, 2);": ["a calls g, b calls f"],
            "sort(items, f);": ["a calls g, b calls f"],
            '/* f(1, 2) */ puts("f()"); it->f(); it.f = 1; struct f *other;': [],
        }.items():
            files["b.c"] = '#include "x/all.h"\n' + function("g", body)
            self.assertEqual(circles_among(files, "x"), expected, body)

    def test_a_static_function_is_its_files_own(self):
        files = {"a.c": function("f", "g(1, 2);")}
        files["b.c"] = "static " + function("f") + function("g", "f(1, 2);")
        self.assertEqual(circles_among(files, "x"), [])

    def test_imports_of_scripts(self):
        files = {"a.js": 'import {\n  b,\n} from "./b.js";', "b.js": 'import "../other/a.js";'}
        self.assertEqual(circles_among(files, "x"), [])
        files["b.js"] = "export { a } from './a.js';"
        self.assertEqual(circles_among(files, "x"), ["a includes b.js, b includes a.js"])
