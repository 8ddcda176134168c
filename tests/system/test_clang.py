"""lapse cc with clang, whose return hooks are written into its XRay sleds when a module starts."""

import os
import shutil

from support import LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized, warnings

CLANG = os.environ.get("CLANG", "clang")
PROGRAMS = SOURCE / "tests" / "programs" / "sleds"
LINKERS = [name for name in ("bfd", "gold", "lld") if shutil.which(f"ld.{name}")]
ROUNDS = 500_000
EVEN = """int odd(long n);
__attribute__((noinline)) int even(long n) { if (n == 0) return 1; TAIL return odd(n - 1); }
"""
ODD = """int even(long n);
__attribute__((noinline)) int odd(long n) { if (n == 0) return 0; TAIL return even(n - 1); }
"""
MAIN = f"""int even(long n);
int main(int argc, char **argv) {{ return !even({2 * ROUNDS}L * argc); }}
"""
EDGES = {
    ("(root)", "main"): 1,
    ("main", "even"): 1,
    ("even", "odd"): ROUNDS,
    ("odd", "even"): ROUNDS,
}


@not_sanitized
class Sleds(Case):
    def setUp(self):
        super().setUp()
        self.write(even=EVEN, odd=ODD, main=MAIN)

    def write(self, **sources):
        for name, text in sources.items():
            (self.folder / f"{name}.c").write_text(text)

    def build(self, *arguments, options=(), tail=""):
        self.call(LAPSE, "cc", *options, CLANG, f"-DTAIL={tail}", *arguments)

    def build_all(self, *flags, **keywords):
        self.build(*flags, "main.c", "even.c", "odd.c", **keywords)

    def assert_edges(self, wanted, *command):
        report = self.profile(*command or ["./a.out"])
        self.assertEqual(edge_calls(report), wanted)
        self.assertLessEqual(set(warnings(report)), {"ticker-starved"})

    def test_tail_calls_stay_jumps_and_are_counted(self):
        for flags in ("-O2", "-Os -fcf-protection -static", "-O2 -fpatchable-function-entry=8"):
            with self.subTest(flags):
                self.build_all(*flags.split())
                self.assert_edges(EDGES)

    def test_a_musttail_call_appears_under_the_function_that_jumped(self):
        self.build_all("-O0", tail="__attribute__((musttail))")
        self.assert_edges(EDGES)

    def test_tail_calls_between_shared_libraries(self):
        for flags in ([], ["-fno-plt"]):
            for name in ("even", "odd"):
                self.build("-O2", *flags, "-shared", "-fPIC", f"{name}.c", "-o", f"{name}.so")
            self.build("-O2", "main.c", "./even.so", "./odd.so")
            self.assert_edges(EDGES)

    def test_each_linker_keeps_the_sleds_of_live_code(self):
        for linker in LINKERS:
            with self.subTest(linker):
                flags = [f"-fuse-ld={linker}", "-ffunction-sections", "-Wl,--gc-sections"]
                self.build_all("-O2", *flags)
                self.assert_edges(EDGES)

    def test_a_link_may_depend_on_dropping_unused_functions(self):
        self.write(odd=ODD + "void absent(void); void unused(void) { absent(); }\n")
        flags = ["-O2", "-ffunction-sections", "-Wl,--gc-sections"]
        for linker in set(LINKERS) - {"gold"}:
            with self.subTest(linker):
                self.build_all(f"-fuse-ld={linker}", *flags)
                self.assert_edges(EDGES)
        self.build_all(*flags, "-static")
        self.assert_edges(EDGES)

    def test_dropping_unused_code_in_a_shared_library_and_in_a_module_without_sleds(self):
        flags = ["-O2", "-ffunction-sections", "-Wl,--gc-sections"]
        self.build(*flags, "-shared", "-fPIC", "even.c", "odd.c", "-o", "lib.so")
        self.call(LAPSE, "cc", "gcc", "-O2", "-c", "main.c")
        self.build(*flags, "main.o", "./lib.so")
        self.assert_edges(EDGES)

    def test_what_the_link_inlines_adds_no_calls(self):
        if "lld" not in LINKERS:
            self.skipTest("lld is not installed")
        self.write(
            main=MAIN.replace("int main", "long twice(long);\nint main").replace(
                f"{2 * ROUNDS}L * argc", f"twice({ROUNDS}L * argc)"
            ),
            twice="long twice(long n) { return 2 * n; }\n",
        )
        for kind in ("full", "thin"):
            flags = ["-O2", f"-flto={kind}", "-fuse-ld=lld", "twice.c"]
            self.build_all(*flags, options=["--keep-lto"])
            self.assert_edges(EDGES)

    def test_a_conditional_tail_call_is_taken_only_on_its_condition(self):
        self.write(
            near="volatile int sum;\nvoid far(int n);\n"
            "__attribute__((noinline)) static void near(int n) { sum += n; }\n"
            "void pick_near(int n) { if (n > 6) near(n); }\n"
            "void pick_far(int n) { if (n < 2) far(n); }\n",
            main="extern volatile int sum;\nvoid pick_near(int), pick_far(int);\n"
            "void far(int n) { sum += 100; }\n"
            "int main(void) { for (int i = 0; i < 10; i++) pick_near(i), pick_far(i);\n"
            "return sum != 224; }\n",
        )
        self.build("-Os", "main.c", "near.c")
        self.assert_edges(
            {
                ("(root)", "main"): 1,
                ("main", "pick_near"): 10,
                ("main", "pick_far"): 10,
                ("pick_near", "near"): 3,
                ("pick_far", "far"): 2,
            }
        )

    def test_a_function_that_is_left_out_has_no_return_hook_either(self):
        wanted = {("(root)", "main"): 1, ("main", "odd"): 1, ("odd", "odd"): ROUNDS - 1}
        self.build_all("-O2", options=["--exclude", "even"])
        self.assertEqual(calls(self.profile("./a.out")), {"main": 1, "odd": ROUNDS})
        self.write(even=EVEN.replace("noinline", "noinline, no_instrument_function"))
        self.build_all("-O2")
        self.assert_edges(wanted)

    def test_no_code_stays_writable(self):
        self.write(
            main="#include <stdio.h>\nint main(void) {\n"
            'FILE *maps = fopen("/proc/self/maps", "r");\n'
            "for (int c; (c = getc(maps)) != EOF;) putchar(c); }\n"
        )
        self.build_all("-O2")
        maps = self.call("./a.out").stdout
        self.assertIn(" r-xp ", maps)
        self.assertNotIn(" rwxp ", maps)

    def test_a_system_that_forbids_writable_code(self):
        self.call("gcc", PROGRAMS / "no_writable_code.c", "-o", "confine")
        self.build_all("-O2")
        (self.folder / "written").mkdir()
        self.call("./confine", "mprotect", "./a.out", LAPSE_DIR="written")
        self.assertEqual(edge_calls(self.report("written")), EDGES)
        said = self.call("./confine", "pwrite", "./a.out").stderr
        self.assertIn("functions are not recorded", said)

    def test_calling_conventions_that_use_every_register(self):
        self.call(CLANG, "-O2", PROGRAMS / "conventions.c", "-o", "plain")
        wanted = self.call("./plain").stdout
        self.build("-O2", PROGRAMS / "conventions.c")
        for clock in ("tick", "counter", "os"):
            report = self.profile("./a.out", LAPSE_CLOCK=clock)
            self.assertEqual(self.ran.stdout, wanted)
            self.assertEqual(calls(report)["keep_most"], 100)
