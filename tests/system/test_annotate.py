"""lapse annotate, on programs that each test builds."""

import os
import platform
import re
import shutil
import unittest

from support import FIGURES, LAPSE, LINK_FLAGS, Case, not_sanitized, zones

COMPILERS = [name for name in ("gcc", "clang") if shutil.which(name)]
on_x86 = unittest.skipUnless(platform.machine() == "x86_64", "the instructions are x86-64's")
with_valgrind = unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")

SYSTEM_HEADER = """static inline __attribute__((always_inline)) int mix(int a, int b)
{
    return (a ^ b) * 31 + (a >> 3);
}
"""
PROGRAM = """#include <mix.h>
#include <stdlib.h>
volatile int sink;
__attribute__((noinline)) void finish(void) { sink = 0; }
__attribute__((noinline)) int work(int count)
{
    for (int i = 0; i < count; i++)
        sink = mix(sink, i);
    if (__builtin_expect(count == 77, 0))
        abort();
    finish();
    return sink;
}
int main(int count, char **words) { return work(1000 * count) + work(10) + !words; }
"""
CLASSES = """
namespace geo {
struct Box { int size() const; int n; };
struct Bag { Bag(); int size() const; int n; };
int Box::size() const { return n * 3; }
int Bag::size() const { return n * 5; }
Bag::Bag() : n(7) {}
template <class T> T twice(T value) { return value + value; }
int scale(int a) { return twice(a); }
int scale(char, ...) { return 1; }
int scale(double a) { return (int)a + Box{1}.size(); }
}
int main() { return geo::scale(1) + geo::scale(2.0); }
"""


def count(text):
    return int(text.replace(",", ""))


def line_costs(listing):
    body = listing.split("\n\n", 2)[-1]
    found = re.findall(r"^[> ] +([\d,]+) +[\d.]+%  (\S+:\d+)", body, re.M)
    return {place: count(cost) for cost, place in found}


def instruction_costs(listing):
    body = listing.split("\n\n", 2)[-1]
    return [count(n) for n in re.findall(r"^[> ] +([\d,]+) +[\d.]+% +[\da-f]+  ", body, re.M)]


class AnnotateCase(Case):
    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode())
        return name

    def build(self, *flags, compiler="gcc", program=PROGRAM):
        self.write("lib/gcc/include/mix.h", SYSTEM_HEADER)
        source = self.write("app.c", program)
        self.call(compiler, "-O2", "-isystem", "lib/gcc/include", *flags, source, "-o", "app")

    def annotate(self, *arguments):
        return self.call(LAPSE, "annotate", *arguments).stdout


class Binaries(AnnotateCase):
    def test_instructions_stand_under_the_projects_lines(self):
        for compiler in COMPILERS:
            for flags in (
                ["-g", "-fPIE", "-pie"],
                ["-gdwarf-4", "-fno-PIE", "-no-pie"],
                ["-g", "-fPIC", "-shared"],
                ["-g", "-gsplit-dwarf"],
                ["-g", "-c", "-ffunction-sections"],
            ):
                with self.subTest(compiler=compiler, flags=flags):
                    self.build(*flags, compiler=compiler)
                    listing = self.annotate("app", "work")
                    self.assertIn("app.c:8  sink = mix(sink, i);\n", listing)
                    self.assertIn("[inlined mix]", listing)
                    self.assertIn("app.c:10  abort();\n", listing)
                    self.assertNotRegex(listing, r"mix\.h|note:|app\.c:(4|14)\b")
                    self.assertIn("mix.h:3  return", self.annotate("app", "work", "--system"))

    @on_x86
    def test_intel_syntax_without_bytes_or_the_intrinsics_header(self):
        program = "#include <emmintrin.h>\n__m128i add(__m128i a, __m128i *b)\n{\n"
        program += "\treturn _mm_add_epi32(a, *b);\n}\n"
        for compiler in COMPILERS:
            self.build("-g", "-shared", compiler=compiler, program=program)
            listing = self.annotate("app", "add")
            self.assertRegex(
                listing,
                r"app.c:4  return _mm_add_epi32\(a, \*b\);\n +\w+  paddd  xmm0,XMMWORD PTR \[rdi\]",
            )
            self.assertNotIn("intrin.h", listing)

    def test_cold_parts_and_clones_belong_to_their_function(self):
        self.build("-g", "-freorder-blocks-and-partition")
        self.assertRegex(self.annotate("app", "work"), r"(?s)\nwork:\n.*\nwork.cold:\n.*<abort")
        program = "static __attribute__((noinline)) int f(int a, int b) { return a * b; }\n"
        self.build("-g", "-O3", program=program + "int main(int n) { return f(n, 9); }\n")
        self.assertRegex(self.annotate("app", "f"), r"\nf\.constprop\S*:\napp.c:1 ")

    def test_short_names_and_candidates(self):
        self.call("g++", "-g", self.write("geo.cpp", CLASSES), "-o", "app")
        for name, first_line in {
            "Box::size": "geo::Box::size() const",
            "twice": "int geo::twice<int>(int)",
            "scale(double)": "geo::scale(double)",
            "scale(char, ...)": "geo::scale(char, ...)",
            "_ZN3geo5scaleEi": "geo::scale(int)",
            "Bag": "geo::Bag::Bag()",
        }.items():
            self.assertEqual(self.annotate("app", name).splitlines()[0], first_line)
        self.assertIn("<geo::Box::size>", self.annotate("app", "scale(double)"))
        listed = self.refusal("annotate", "app", "size")
        self.assertRegex(listed, r"1  geo::Bag::size\(\) const .*geo.cpp:6\n +2  geo::Box::size")
        self.assertIn("n * 3", self.annotate("app", "size", "--pick", 2))
        self.assertIn("only 2", self.refusal("annotate", "app", "size", "--pick", 3))
        self.assertIn("Did you mean 'scale'?", self.refusal("annotate", "app", "scael"))

    def test_static_functions_of_one_name_stay_apart(self):
        for name, factor in (("a", 3), ("b", 5)):
            body = f"static int f(int n) {{ return n * {factor}; }}\n"
            self.write(f"{name}.c", body + f"int {name}(void) {{ return f(1); }}\n")
        self.call("gcc", "-g", "-shared", "a.c", "b.c", "-o", "app")
        self.assertRegex(self.refusal("annotate", "app", "f"), r"a.c:1\n.*b.c:1\n")
        listing = self.annotate("app", "f", "--pick", 2)
        self.assertEqual(("n * 3" in listing, "n * 5" in listing), (False, True))

    def test_what_is_missing_is_explained(self):
        self.build()
        self.assertRegex(self.annotate("app", "work"), r"(?s)no debug info.* -g.*<finish>")
        self.call("strip", "app")
        self.assertIn("stripped", self.refusal("annotate", "app", "work"))
        self.build("-g")
        os.utime(self.folder / "app", (1, 1))
        self.assertIn("app.c is newer than the code", self.annotate("app", "work"))
        os.renames(self.folder / "app.c", self.folder / "moved" / "app.c")
        self.assertRegex(self.annotate("app", "work"), r"(?s)app.c: No such file.*\napp.c:8\n")
        self.assertIn("sink = mix", self.annotate("app", "work", "--source-dir", "moved"))
        without = self.call(LAPSE, "annotate", "app", "work", PATH="/none", status=2)
        self.assertIn("Install the package binutils.", without.stderr)
        (self.folder / "cut").write_bytes((self.folder / "app").read_bytes()[:40])
        self.assertIn("as a binary", self.refusal("annotate", "cut", "work"))

    def test_an_amalgamation_supplies_the_files_that_it_names(self):
        program = (
            '#line 1 "subcore.c"\nint a;\nint b;\n#line 1 "core.c"\n\nint main() { return a; }\n'
        )
        self.build("-g", program=program)
        listing = self.annotate("app", "main")
        self.assertIn("\ncore.c:2  int main() { return a; }\n", listing)
        self.assertNotIn("note:", listing)

    def test_source_text_and_names_stay_text(self):
        program = PROGRAM.replace("i);", "i); /* \x1b[2J 計算 */").replace("\n", "\r\n")
        self.build("-g", program=program)
        self.call("objcopy", "--redefine-sym", "finish=fin\x1b[2Jish", "app")
        listing = self.annotate("app", "work") + self.annotate("app", "fin\x1b[2Jish")
        self.assertIn("/* \\x1b[2J 計算 */\n", listing)
        self.assertNotRegex(listing, "[\x1b\r]")


@with_valgrind
class Costs(AnnotateCase):
    def record(self, *options):
        command = ["valgrind", "--tool=callgrind", "--callgrind-out-file=app.out", *options]
        self.call("sh", "-c", '"$@" ./app; true', "sh", *command)
        return zones(self.report("app.out"))["work"]["self"]

    def test_lines_and_instructions_each_add_up_to_the_self_cost(self):
        for compiler in COMPILERS:
            for linking in (["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]):
                self.build("-gdwarf-4", *linking, compiler=compiler)
                self_cost = self.record("--dump-instr=yes")
                listing = self.annotate("app.out", "work")
                self.assertEqual(sum(instruction_costs(listing)), self_cost)
                self.assertEqual(sum(line_costs(listing).values()), self_cost)
                self.assertRegex(listing, r"calls 2\n\nhottest lines.*\n>.*app.c:8  sink = mix")
                self.assertRegex(listing, r"\n> .*\[inlined mix\]")
                self.assertRegex(listing, r"\n +2 .*<finish>.*\[\+\d+ in calls\]")
        self.call(LAPSE, "save", "app.out", "-o", "saved.lapse")
        self.assertEqual(self.annotate("saved.lapse", "work"), listing)

    def test_a_shared_library(self):
        self.build("-g", "-fPIC", "-shared")
        os.rename(self.folder / "app", self.folder / "libwork.so")
        self.call("gcc", "-L.", "-lwork", f"-Wl,-rpath,{self.folder}", "-o", "app")
        self_cost = self.record("--dump-instr=yes")
        self.assertEqual(sum(instruction_costs(self.annotate("app.out", "work"))), self_cost)

    def test_lines_have_costs_without_those_of_instructions(self):
        self.build("-g")
        self_cost = self.record()
        listing = self.annotate("app.out", "work")
        costs = line_costs(listing)
        self.assertEqual((sum(costs.values()), max(costs, key=costs.get)), (self_cost, "app.c:8"))
        self.assertIn("--dump-instr=yes", listing)
        self.assertNotIn("mix.h", listing)

    def test_a_binary_that_moved_or_changed(self):
        self.build("-g")
        self_cost = self.record("--dump-instr=yes")
        os.rename(self.folder / "app", self.folder / "old")
        listing = self.annotate("app.out", "work")
        self.assertRegex(listing, r"(?s)No such file.*--binary.*% +app.c:8  sink = mix")
        self.build("-g", "-O0")
        listing = self.annotate("app.out", "work")
        self.assertIn("has changed since the run", listing)
        self.assertEqual(instruction_costs(listing), [])
        listing = self.annotate("app.out", "work", "--binary", "old")
        self.assertEqual(sum(instruction_costs(listing)), self_cost)
        self.call("strip", "old")
        listing = self.annotate("app.out", "work", "--binary", "old")
        self.assertEqual(sum(instruction_costs(listing)), self_cost)


class Zones(AnnotateCase):
    def build_with_zones(self, compiler, *flags, program=PROGRAM):
        self.write("lib/gcc/include/mix.h", SYSTEM_HEADER)
        flags = ("-O2", "-isystem", "lib/gcc/include", *flags)
        self.call(LAPSE, "cc", compiler, *flags, self.write("app.c", program), "-o", "app")

    def record(self):
        self.profile("sh", "-c", "./app; true")

    @not_sanitized
    def test_the_functions_figures_head_the_listing(self):
        for compiler in COMPILERS:
            for linking in (["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]):
                self.build_with_zones(compiler, *linking)
                self.record()
                listing = self.annotate("run.lapse", "work")
                self.assertRegex(listing, r"^work\n.*app.c:5 .*\nself .* total .* calls 2\b")
                self.assertIn("app.c:8  sink = mix(sink, i);\n", listing)
                self.assertNotIn("note:", listing)

    @not_sanitized
    def test_a_binary_that_changed_or_is_gone(self):
        self.build_with_zones("gcc")
        self.record()
        self.build_with_zones("gcc", program=PROGRAM.replace("77", "78"))
        self.assertIn("has changed since the run", self.annotate("run.lapse", "work"))
        self.build_with_zones("gcc", program=PROGRAM.replace("work", "toil"))
        self.assertIn("has no function 'work'", self.refusal("annotate", "run.lapse", "work"))
        (self.folder / "app").unlink()
        self.assertIn("--binary FILE", self.refusal("annotate", "run.lapse", "work"))

    @on_x86
    def test_a_marked_function_of_a_hooked_build_is_found_among_its_overloads(self):
        (self.folder / "a.cpp").write_text(
            "#include <lapse.h>\nnamespace geo {\n"
            "int scale(char a) { return a * 3; }\n"
            "int scale(int a) { LAPSE_FUNCTION(); return a * 5; }\n"
            "int scale(long a) { return a * 7; }\n"
            "}\nint main() { return geo::scale(0); }\n"
        )
        self.call(LAPSE, "cc", "g++", *LINK_FLAGS, "a.cpp")
        self.profile("./a.out")
        listing = self.annotate("run.lapse", "scale")
        self.assertEqual(re.findall(r"return a \* (\d)", listing)[:1], ["5"])
        self.assertNotRegex(listing, r"a \* [37]")
        self.assertRegex(listing, r"calls 1\b")

    def test_a_hand_placed_zone_has_no_binary_until_one_is_given(self):
        self.profile(FIGURES, "known")
        self.assertIn("hand-placed", self.refusal("annotate", "run.lapse", "main"))
        listing = self.annotate("run.lapse", "main", "--binary", FIGURES)
        self.assertRegex(listing, r"\nself .* total .* calls 2\b")
        self.assertIn("no function named 'absent'", self.refusal("annotate", "run.lapse", "absent"))
