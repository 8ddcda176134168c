"""lapse structs, against what the compiler itself says of each type."""

import csv
import io
import json
import os

from support import LAPSE, SOURCE, Case

CC, CXX = os.environ["CC"], os.environ["CXX"]
LAYOUTS = SOURCE / "tests" / "programs" / "layouts.cpp"


class Structs(Case):
    def build(self, name="app", *flags):
        self.call(CXX, "-g", "-std=c++17", *flags, LAYOUTS, "-o", name)

    def structs(self, *arguments):
        return json.loads(self.call(LAPSE, "structs", *arguments, "--format=json").stdout)[
            "structs"
        ]

    def text(self, *arguments):
        return [
            " ".join(line.split())
            for line in self.call(LAPSE, "structs", *arguments).stdout.splitlines()
        ]

    def test_sizes_and_padding_agree_with_the_compiler(self):
        for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-gdwarf-5", "-O2"]):
            self.build("app", *flags)
            found = {s["name"]: (s["sizes"], s["padding"]) for s in self.structs("app", "--system")}
            for name, size, used, _ in map(str.split, self.call("./app").stdout.splitlines()):
                self.assertEqual(found[name], ([int(size)], [int(size) - int(used)]), (name, flags))

    def test_types_in_units_of_their_own_are_the_same(self):
        for compiler in ("g++", "clang++"):
            self.call(compiler, "-g", "-std=c++17", LAYOUTS, "-o", "plain")
            self.call(compiler, "-g", "-std=c++17", "-fdebug-types-section", LAYOUTS, "-o", "units")
            self.assertEqual(self.text("units"), self.text("plain"), compiler)

    def test_the_largest_come_first_and_system_types_only_when_asked(self):
        self.build()
        found = self.structs("app")
        self.assertEqual(
            [s["sizes"] for s in found], sorted((s["sizes"] for s in found), reverse=True)
        )
        self.assertEqual({s["file"] for s in found}, {str(LAYOUTS)})
        self.assertEqual(
            self.text("app")[:2], ["size padding cache lines struct", "48 6 1 geometry::Circle"]
        )

    def test_one_name_shows_members_and_holes(self):
        for version in ("-gdwarf-4", "-gdwarf-5"):
            self.build("app", version)
            block = ["0 1 tag", "1 7 (hole)", "8 8 weight", "16 4 slots", "20 4 (hole)"]
            self.assertEqual(self.text("app", "--name", "block")[4:], block)
            bits = [
                "0:0 3 bits low",
                "0:3 7 bits next",
                "1:2 6 bits (hole)",
                "2 6 (hole)",
                "8:0 33 bits wide",
            ]
            self.assertEqual(self.text("app", "--name", "bits")[4:9], bits)
            tagged = ["0 1 tag", "1 3 (hole)", "4 2 small", "4 1 low", "6 2 (hole)", "8 4 high"]
            self.assertEqual(self.text("app", "--name", "tagged")[4:], tagged)
            self.assertEqual(self.text("app", "--name", "strad*")[5], "0:7 30 bits across")
            self.assertEqual(
                self.text("app", "--name", "*Circle")[5:7], ["8 1 Shape::kind", "9 1 filled"]
            )

    def test_two_settings_of_a_constant_compare_in_one_table(self):
        self.build("small")
        self.build("large", "-DSLOTS=40")
        [block] = self.structs("small", "large", "--name", "block")
        self.assertEqual(
            (block["sizes"], block["padding"], block["cache_lines"]), ([24, 96], [11, 7], [1, 2])
        )
        table = self.text("small", "large", "--format", "markdown")
        self.assertEqual(table[0], "| small | large | change | padding | cache lines | struct |")
        self.assertEqual(table[2], "| 24 | 96 | +72 (+300.0%) | 7 | 2 | block |")
        rows = csv.DictReader(
            io.StringIO(self.call(LAPSE, "structs", "small", "large", "--format=csv").stdout)
        )
        self.assertEqual(
            [(r["binary"], r["size"]) for r in rows if r["name"] == "block"],
            [("small", "24"), ("large", "96")],
        )

        gate = self.call(LAPSE, "structs", "small", "large", "--fail-above", "299.9%", status=1)
        self.assertRegex(gate.stderr, r"^lapse: block grew from 24 to 96 bytes[^\n]*\n$")
        self.call(LAPSE, "structs", "small", "large", "--fail-above", 300)
        self.call(LAPSE, "structs", "large", "small", "--fail-above", 0)

    def test_same_named_types_stay_apart_and_shared_ones_appear_once(self):
        (self.folder / "common.h").write_text("struct packet { short size; int data[]; };")
        for name, members in (("a", "char c;"), ("b", "char c[N];")):
            source = f'#include "common.h"\nstruct node {{ {members} }} {name};\nstruct packet *{name}_packet;\n'
            (self.folder / f"{name}.c").write_text(source)
        for size in (5, 7):
            self.call(CC, "-g", "-shared", f"-DN={size}", "a.c", "b.c", "-o", f"lib{size}.so")
        self.call(CC, "-g", "-c", "a.c")
        found = [
            (s["name"], s["sizes"], s["padding"][0])
            for s in self.structs("lib5.so", "lib7.so", "a.o")
        ]
        self.assertEqual(
            found, [("node", [5, 7, None], 0), ("packet", [4, 4, 4], 2), ("node", [1, 1, 1], 0)]
        )
        self.assertEqual(self.text("lib5.so")[1], "5 0 1 node (b.c:2)")

    def test_files_of_one_name_are_told_apart_by_their_folders(self):
        for folder, size in (("x", "4"), ("y", "SIZE")):
            (self.folder / folder).mkdir()
            (self.folder / folder / "u.c").write_text(f"struct ctx {{ char a[{size}]; }} {folder};")
        self.call(CC, "-g", "-shared", "-DSIZE=16", "x/u.c", "y/u.c", "-o", "old")
        self.call(CC, "-g", "-shared", "-DSIZE=32", "y/u.c", "-o", "new")
        self.assertEqual([s["sizes"] for s in self.structs("old", "new")], [[16, 32], [4, None]])

    def test_a_separate_debug_file_is_found(self):
        self.build("my app")
        expected = self.structs("my app")
        self.call("objcopy", "--only-keep-debug", "my app", "app.debug")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "my app")
        self.assertEqual(self.structs("my app"), expected)
        (self.folder / "app.debug").unlink()
        self.assertRegex(self.refusal("structs", "my app"), "no debug info.*\n.* -g")

    def test_bad_input_is_explained(self):
        self.build()
        self.assertIn("No such file", self.refusal("structs", "absent"))
        self.assertIn("ELF", self.refusal("structs", LAYOUTS))
        self.assertRegex(self.refusal("structs", "app", "--name", "Circle"), r"mean '\w+::Circle'")
        self.assertIn("--system", self.refusal("structs", "app", "--name", "nothing like it"))
        self.assertIn("only one", self.refusal("structs", "app", "--fail-above", 5))
        self.assertIn("such as 5", self.refusal("structs", "app", "app", "--fail-above", "-5"))
