"""Finds files of one folder that use each other in a circle, by includes or by calls.

A source file and the header of the same name are one unit. Calls are found by name, since a header
that several files share would hide them.
"""

import re
from collections import defaultdict
from pathlib import PurePosixPath

C_SUFFIXES = {".c", ".h"}
SCRIPT_SUFFIXES = {".js", ".jsx", ".ts", ".tsx"}
NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
INCLUDE = re.compile(r'^#\s*include "([^"]+)"', re.MULTILINE)
IMPORT = re.compile(r"""\b(?:from|import)\s*\(?["'](\.[^"']+)["']""")
# As clang-format lays it out: from the first column, with the brace on a line of its own.
FUNCTION = re.compile(
    r"^(?=\w)((?:[\w *\n]|__attribute__\(\(.*?\)\))*?)\b(\w+)\([^;{}]*\)\n\{", re.MULTILINE
)
NAME = re.compile(r"(?<![\w.])(?<!->)(?<!struct )(?<!enum )[A-Za-z_]\w*")


def unit_of(name):
    return PurePosixPath(name).stem


def uses_among(files, folder):
    """Maps each unit to those that it uses, and why. `files` maps names to their text."""
    uses = defaultdict(dict)
    code = {
        name: NOT_CODE.sub(" ", text)
        for name, text in files.items()
        if PurePosixPath(name).suffix in C_SUFFIXES
    }
    homes, own = defaultdict(set), defaultdict(set)
    for name, text in code.items():
        for before, function in FUNCTION.findall(re.sub(r"(?m)^#.*", ";", text)):
            own[unit_of(name)].add(function)
            if "static" not in before.split():
                homes[function].add(unit_of(name))
    for name, text in files.items():
        unit = unit_of(name)
        for path in map(PurePosixPath, (INCLUDE if name in code else IMPORT).findall(text)):
            if path.parent.name in ("", folder) or path.parts[0] == folder:
                uses[unit].setdefault(path.stem, f"includes {path.name}")
        # Neither a prototype nor a header's name is a call.
        bodies = re.sub(r"(?m)^\w[^;{}=]*\);|^#\s*include.*", "", code.get(name, ""))
        for function in sorted(set(NAME.findall(bodies)) - own[unit]):
            for home in homes.get(function, ()):
                uses[unit].setdefault(home, f"calls {function}")
        uses[unit].pop(unit, None)
    return dict(uses)


def shortest_way_back(uses, start):
    ways, seen = [[start]], set()
    for way in ways:
        for used in sorted(uses.get(way[-1], ())):
            if used == start:
                return way
            if used not in seen:
                seen.add(used)
                ways.append([*way, used])
    return None


def circles_among(files, folder):
    """Describes the shortest circle through each unit that lies on one."""
    uses = uses_among(files, folder)
    found = {}
    for way in filter(None, (shortest_way_back(uses, unit) for unit in sorted(uses))):
        steps = zip(way, [*way[1:], way[0]])
        found.setdefault(frozenset(way), ", ".join(f"{a} {uses[a][b]}" for a, b in steps))
    return list(found.values())


def circles_in(folder, with_subfolders=False):
    paths = folder.rglob("*") if with_subfolders else folder.iterdir()
    paths = [path for path in paths if path.suffix in C_SUFFIXES | SCRIPT_SUFFIXES]
    return circles_among({path.name: path.read_text() for path in paths}, folder.name)
