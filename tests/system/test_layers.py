"""Includes point one way: a folder uses only those that come before it here."""

import re
import unittest

from support import SOURCE

LAYERS = [
    "lib/os",
    "lib/text",
    "lib/region",
    "lib/clock lib/profile",
    "lib/record lib/view",
    "lib/arch",
    "lib/api",
    "tool/cli",
    "tool/analysis tool/help",
    "tool/symbols",
    "tool/import",
    "tool/callgrind tool/compile",
    "tool/source",
    "tool/formats tool/run tool/tui",
    "tool/http",
    "tool/commands",
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer.split()}
# The writer and the reader meet only in the region's layout.
APART = {("lib/record", "lib/profile"), ("lib/view", "lib/clock"), ("lib/arch", "lib/view")}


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
