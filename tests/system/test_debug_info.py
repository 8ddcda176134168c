"""Each form of debug info gives what the plain form gives, or is refused by name."""

import json
import os
import shutil

from support import LAPSE, LINK_FLAGS, Case, zones

HEADER = """\
namespace net {
struct packet { char tag; long size; };
struct queue { packet slots[3]; char flags[2][5]; };
struct link { virtual ~link(); char state; };
}
"""
WORK = """\
#include "net.h"
volatile long sink;
net::link::~link() {}
__attribute__((noinline)) long work(net::queue *queue)
{
    for (int i = 0; i < 3; i++)
        sink = sink + queue->slots[i].size;
    return sink;
}
"""
MAIN = """\
#include "net.h"
struct radio : net::link { char band; net::link spares[2]; };
long work(net::queue *queue);
net::queue queue;
int main() { static radio *volatile made = new radio; return work(&queue) + !made; }
"""
TYPES = {"net::packet": (16, 7), "net::queue": (64, 6), "net::link": (16, 7), "radio": (48, 6)}


class Forms(Case):
    def setUp(self):
        super().setUp()
        for name, text in (("net.h", HEADER), ("work.cpp", WORK), ("main.cpp", MAIN)):
            (self.folder / name).write_text(text)

    def build(self, compiler, *flags):
        self.call(LAPSE, "cc", compiler, "-O2", "-g", *flags, "-c", "work.cpp", "main.cpp")
        self.call(LAPSE, "cc", compiler, *LINK_FLAGS, "work.o", "main.o", "-o", "app")

    def check_lines(self, lines=(4,)):
        work = zones(self.profile("./app"))["work"]
        self.assertEqual(work["file"], str(self.folder / "work.cpp"))
        self.assertIn(work["line"], lines)
        self.assertIn("slots[i].size;", self.call(LAPSE, "annotate", "app", "work").stdout)

    def check_types(self):
        found = json.loads(self.call(LAPSE, "structs", "app", "--format=json").stdout)["structs"]
        # The sanitizer's runtime links in a few types of its own.
        found = [s for s in found if not s["name"].startswith("__sanitizer::")]
        self.assertEqual({s["name"]: (*s["sizes"], *s["padding"]) for s in found}, TYPES)
        self.assertEqual({os.path.basename(s["file"]) for s in found}, {"net.h", "main.cpp"})

    def check_types_unless_refused(self, cause):
        """What can be read depends on libdw's version."""
        if self.call("sh", "-c", f"'{LAPSE}' structs app >/dev/null; echo $?").stdout == "0\n":
            self.check_types()
        else:
            self.assertIn(cause, self.refusal("structs", "app"))

    def test_split_dwarf(self):
        for compiler in ("g++", "clang++"):
            for version in ("-gdwarf-4", "-gdwarf-5"):
                with self.subTest(compiler=compiler, version=version):
                    self.build(compiler, version, "-gsplit-dwarf")
                    self.check_lines()
                    self.check_types()

    def test_a_lost_split_file_leaves_the_lines_and_is_named_by_structs(self):
        self.build("g++", "-gsplit-dwarf")
        self.assertIn("without its binary", self.refusal("structs", "work.dwo"))
        (self.folder / "work.dwo").unlink()
        self.check_lines((5,))
        self.assertRegex(self.refusal("structs", "app"), "split DWARF.*work.dwo is missing")

    def test_a_package_of_split_files(self):
        self.build("g++", "-gdwarf-4", "-gsplit-dwarf")
        self.call("dwp", "-e", "app", "-o", "app.dwp")
        for split in self.folder.glob("*.dwo"):
            split.unlink()
        self.check_lines((4, 5))
        self.check_types_unless_refused("app.dwp")

    def test_type_units(self):
        for compiler in ("g++", "clang++"):
            for version in ("-gdwarf-4", "-gdwarf-5"):
                with self.subTest(compiler=compiler, version=version):
                    self.build(compiler, version, "-fdebug-types-section")
                    self.check_lines()
                    self.check_types()
                    self.assertIn("type units", self.refusal("structs", "work.o"))

    def test_type_units_in_split_dwarf(self):
        for version in ("-gdwarf-4", "-gdwarf-5"):
            with self.subTest(version=version):
                self.build("clang++", version, "-gsplit-dwarf", "-fdebug-types-section")
                self.check_lines()
                self.check_types()
                self.build("g++", version, "-gsplit-dwarf", "-fdebug-types-section")
                self.check_lines((4, 5))
                self.check_types_unless_refused("type units")

    def test_what_dwz_has_moved_to_a_shared_file(self):
        self.build("g++")
        shutil.copy(self.folder / "app", self.folder / "twin")
        self.call("dwz", "-m", "shared.debug", "app", "twin")
        self.check_lines()
        self.check_types()
        (self.folder / "shared.debug").unlink()
        self.check_lines((4, 5))
        self.assertRegex(self.refusal("structs", "app"), "dwz.*shared.debug")

    def test_zstd_sections_that_cannot_be_unpacked_are_named(self):
        self.build("g++")
        self.call("objcopy", "--compress-debug-sections=zstd", "app")
        ran = self.call(LAPSE, "run", "-o", "run.lapse", "--", "./app", PATH=self.folder)
        if zones(self.report())["work"]["line"] == 4:
            self.skipTest("this libelf reads zstd itself")
        self.assertIn("[binary-zstd]", ran.stderr)
        self.assertIn("zstd", self.call(LAPSE, "structs", "app", status=2, PATH=self.folder).stderr)

    def test_zstd_sections(self):
        self.build("g++")
        self.call("objcopy", "--compress-debug-sections=zstd", "app")
        self.assertIn("ZSTD", self.call("readelf", "-tW", "app").stdout)
        self.check_lines()
        self.check_types()
        self.call("objcopy", "--only-keep-debug", "app", "app.debug")
        self.assertIn("ZSTD", self.call("readelf", "-tW", "app.debug").stdout)
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.check_lines()
        self.check_types()
