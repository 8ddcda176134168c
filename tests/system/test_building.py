"""The header under strict compilers, and each way of getting the library into a program."""

import os

from support import BUILD, SOURCE, Case, calls, not_sanitized

CC, CXX = os.environ["CC"], os.environ["CXX"]
EVERY_MACRO = SOURCE / "tests" / "programs" / "every_macro.c"
INCLUDE = f"-I{SOURCE}/include"
STRICT = "-Wall -Wextra -Wshadow -Wpedantic -Wconversion -Wundef -Werror".split()
LANGUAGES = [
    [CC, "-std=c99"],
    [CC, "-std=c17"],
    [CXX, "-xc++", "-std=c++11"],
    [CXX, "-xc++", "-std=c++20"],
]
ZONES = ["main", "nested", "one", "two on a line", "bytes", "named", "site"]


@not_sanitized
class Header(Case):
    def test_it_compiles_without_a_warning(self):
        for language in LANGUAGES:
            for level in ("-O0", "-O2"):
                self.call(
                    *language,
                    *STRICT,
                    level,
                    INCLUDE,
                    EVERY_MACRO,
                    "-xnone",
                    BUILD / "lib/liblapse.a",
                )
                self.assertEqual(calls(self.profile("./a.out")), dict.fromkeys(ZONES, 1))
                self.assertEqual(self.ran.stdout, "2\n")

    def test_disabled_it_needs_no_library_and_evaluates_nothing(self):
        for language in LANGUAGES:
            self.call(*language, *STRICT, "-DLAPSE_ENABLED=0", INCLUDE, EVERY_MACRO)
            self.assertEqual(self.call("./a.out").stdout, "0\n")
            self.assertNotIn("lapse", self.call("nm", "a.out").stdout)

    def compile_body(self, language, body, *flags, status=0):
        source = f"#include <lapse.h>\nint f(const char *name, int n) {{ {body} return n; }}\n"
        command = [*language[:1], "-xc", *language[1:], INCLUDE, *flags, "-S", "-o-", "-"]
        return self.call(*command, input=source, status=status).stdout

    def test_disabled_it_leaves_no_code(self):
        body = (
            'LAPSE_FUNCTION(); LAPSE_ZONE_BYTES("a", n++); LAPSE_BEGIN_NAMED(name, 1); LAPSE_END();'
        )
        for language in LANGUAGES:
            marked, plain = (
                self.compile_body(language, text, "-DLAPSE_ENABLED=0", "-O1") for text in (body, "")
            )
            self.assertEqual(marked, plain)

    def test_a_name_must_be_a_literal(self):
        for language in LANGUAGES[::2]:
            for enabled in ("-DLAPSE_ENABLED=0", "-DLAPSE_ENABLED=1"):
                for body in (
                    "LAPSE_ZONE(name);",
                    "LAPSE_BEGIN(name);",
                    "LAPSE_ZONE_BYTES(name, 1);",
                    "LAPSE_COUNTER(name, 1);",
                ):
                    self.compile_body(language, body.replace("name", '"x"'), enabled)
                    self.compile_body(language, body, enabled, status=1)

    def test_a_host_under_threadsanitizer_gets_no_report_from_the_plain_library(self):
        source = SOURCE / "tests/programs/processes.c"
        for library in ("liblapse.a", "liblapse.so"):
            flags = ["-D_GNU_SOURCE", "-fsanitize=thread", f"-Wl,-rpath,{BUILD}/lib"]
            self.call(CC, *flags, INCLUDE, source, BUILD / "lib" / library)
            for scenario in (["short_threads", 200], ["exits_while_threads_record"]):
                self.assertEqual(self.call("./a.out", *scenario, LAPSE_REPORT="stdout").stderr, "")

    def test_overloads_are_different_zones(self):
        overloads = "".join(
            f"void f({kind}) {{ LAPSE_FUNCTION(); }}\n" for kind in ("int", "double")
        )
        (self.folder / "f.cpp").write_text(
            f"#include <lapse.h>\n{overloads}int main() {{ f(1); f(1.0); }}"
        )
        self.call(CXX, INCLUDE, "f.cpp", BUILD / "lib/liblapse.a")
        self.assertEqual(sorted(zone["line"] for zone in self.profile("./a.out")["zones"]), [2, 3])

    def test_same_named_functions_in_different_files_are_different_zones(self):
        for name, enabled in (("a", 1), ("b", 1), ("c", 0)):
            (self.folder / f"{name}.c").write_text(
                f"#define LAPSE_ENABLED {enabled}\n#include <lapse.h>\n"
                f"static void step(void) {{ LAPSE_FUNCTION(); }}\nvoid {name}(void) {{ step(); }}\n"
            )
        (self.folder / "main.c").write_text(
            "void a(void), b(void), c(void);\nint main(void) { a(); b(); c(); }"
        )
        self.call(CC, INCLUDE, "main.c", "a.c", "b.c", "c.c", BUILD / "lib/liblapse.a")
        self.assertEqual(
            sorted(zone["file"] for zone in self.profile("./a.out")["zones"]), ["a.c", "b.c"]
        )
        self.assertIn("step (b.c:3)", self.ran.stderr)


@not_sanitized
class Installed(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.call("cmake", "--install", BUILD, "--prefix", self.prefix)

    def assert_is_profiled(self, program, **variables):
        done = self.call(self.prefix / "bin/lapse", "run", program, **variables)
        self.assertIn("two on a line", done.stderr)

    def build_with_cmake(self, finding, *options):
        (self.folder / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.21)\nproject(app C)\n{finding}\n"
            f"add_executable(app {EVERY_MACRO})\ntarget_link_libraries(app lapse::lapse)\n"
        )
        self.call("cmake", "-S.", "-Bb", f"-DCMAKE_PREFIX_PATH={self.prefix}", *options)
        self.call("cmake", "--build", "b")

    def test_the_cmake_switch_turns_it_off(self):
        self.build_with_cmake(f"add_subdirectory({SOURCE} lapse)", "-DLAPSE_ENABLED=OFF")
        self.assertNotIn("lapse", self.call("nm", "b/app").stdout)

    def test_the_one_file_library(self):
        self.call(
            CC,
            "-std=c99",
            *STRICT,
            f"-I{self.prefix}/include",
            EVERY_MACRO,
            self.prefix / "share/lapse/lapse.c",
        )
        self.assert_is_profiled("./a.out")

    def test_the_libraries_need_only_libc_and_show_only_public_names(self):
        needed = self.call("objdump", "-p", self.prefix / "lib/liblapse.so").stdout
        libraries = {line.split()[1] for line in needed.splitlines() if "NEEDED" in line}
        self.assertEqual({name for name in libraries if not name.startswith("ld-")}, {"libc.so.6"})
        for library, table in (("liblapse.so", "--dynamic"), ("liblapse.a", "--extern-only")):
            names = self.call(
                "nm", table, "--defined-only", "-j", self.prefix / "lib" / library
            ).stdout.split()
            self.assertIn("lapse_print", [name.split("@")[0] for name in names])
            self.assertEqual(
                [name for name in names if not name.lower().startswith(("lapse", "clone"))], []
            )
