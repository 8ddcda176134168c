"""lapse cc with both compilers: the figures, the program's own results, names, and build systems."""

import json
import shutil
import signal
from pathlib import Path

from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized
from support import sums, warnings, zones

HOOKED = SOURCE / "tests" / "programs" / "hooked"
COMPILERS = {"gcc": "g++", "clang": "clang++"}
LEAF = "__attribute__((noinline)) int leaf(int n) { static volatile int sum; return sum += n; }\n"
MAIN = """int leaf(int n);
__attribute__((noinline)) static int step(int n) { return leaf(n + 1); }
int main(int argc, char **argv) { for (int i = 0; i < 10; i++) step(i + argc); return 0; }
"""
ALL_CALLS = {"main": 1, "step": 10, "leaf": 10}
ALL_EDGES = {("(root)", "main"): 1, ("main", "step"): 10, ("step", "leaf"): 10}


class Building(Case):
    def cc(self, *arguments, **keywords):
        return self.call(LAPSE, "cc", *arguments, **keywords)

    def write_sources(self):
        (self.folder / "vendor").mkdir()
        (self.folder / "vendor/leaf.c").write_text(LEAF)
        (self.folder / "main.c").write_text(MAIN)
        return "main.c", "vendor/leaf.c"


@not_sanitized
class Figures(Building):
    def flows(self, *arguments, **keywords):
        for compiler in COMPILERS:
            self.cc(compiler, "-O2", HOOKED / "flow.c")
            yield self.profile("./a.out", *arguments, **keywords)

    def test_random_calls_jumps_and_longjmps_give_the_oracles_figures(self):
        includes = [f"-I{SOURCE}/lib", f"-I{SOURCE}/include"]
        self.call("gcc", "-O2", "-c", *includes, SOURCE / "tests/unit/oracle.c")
        clocks = [{}, {"LAPSE_TICKER": "ticker"}, {"LAPSE_CLOCK": "counter"}]
        builds = ["gcc -O2", "gcc -O0", "gcc -Os -no-pie -fno-pie -fcf-protection", "clang -O2"]
        for build in builds:
            self.cc(*build.split(), *includes, HOOKED / "random_calls.c", "oracle.o")
            for seed, clock in enumerate(clocks * 3):
                folder = self.folder / f"{build} {seed}"
                folder.mkdir()
                (self.folder / "ticker").write_bytes(bytes(4096))
                lines = self.call("./a.out", seed, LAPSE_DIR=folder, **clock).stdout.splitlines()
                figures = ["calls"] if "LAPSE_CLOCK" in clock else ["calls", "self", "total"]
                wanted = {
                    (caller.replace("f6", "(root)"), callee): [int(n) for n in rest[: len(figures)]]
                    for caller, callee, *rest in map(str.split, lines)
                    if rest[0] != "0"
                }
                got = {
                    (edge["caller"], edge["callee"]): [edge[figure] for figure in figures]
                    for edge in self.report(folder)["edges"]
                }
                self.assertEqual(got, wanted, (build, seed, clock))

    def test_ten_million_mutual_tail_calls_run_with_gcc(self):
        self.cc("gcc", "-O2", HOOKED / "flow.c")
        for clock in ("tick", "counter"):
            report = self.profile("./a.out", "tail_calls", 10_000_000, LAPSE_CLOCK=clock)
            self.assertEqual(self.ran.stdout, "even\n")
            self.assertEqual(edge_calls(report)["is_even", "is_odd"], 5_000_000)
            self.assertEqual(edge_calls(report)["is_odd", "is_even"], 5_000_000)
            self.assertLessEqual(zones(report)["is_even"]["max_depth"], 2)

    def test_deep_recursion_is_exact(self):
        for report in self.flows("deep"):
            self.assertEqual(sums(report)["descend"], (100_000, 100_000, 100_000))
            self.assertEqual(zones(report)["descend"]["max_depth"], 100_000)

    def test_hand_placed_zones_nest_among_functions_and_outlive_them(self):
        for report in self.flows("hand_placed"):
            self.assertEqual(sums(report)["scope"], (1, 0, 11111))
            self.assertEqual(sums(report)["start_loading"], (1, 1, 1))
            self.assertEqual(sums(report)["loading"], (1, 0, 110))
            self.assertEqual(sums(report)["finish_loading"], (1, 1100, 1100))
            self.assertEqual(edge_calls(report)["loading", "work"], 1)
            self.assertEqual(edge_calls(report)["scope", "work"], 1)
            self.assertEqual(warnings(report), {})

    def test_the_end_of_a_zone_begun_while_off_closes_nothing(self):
        for report in self.flows("begun_while_off"):
            self.assertEqual(sums(report)["outer"], (1, 0, 1105))
            self.assertNotIn("loading", zones(report))
            self.assertEqual(warnings(report), {})

    def test_a_library_without_hooks_belongs_to_its_caller(self):
        for report in self.flows("callback"):
            self.assertEqual(sums(report)["sort_pair"], (3, 0, 9))
            self.assertEqual(edge_calls(report)["sort_pair", "compare"], 3)
            self.assertEqual(edge_calls(report)["callback", "work"], 1)

    def test_a_call_that_jumped_to_a_library_does_not_adopt_the_next(self):
        for report in self.flows("after_library"):
            self.assertEqual(edge_calls(report)["after_library", "seven_arguments"], 3)

    def test_a_thunk_is_no_tail_call_of_the_call_before_it(self):
        (self.folder / "a.cpp").write_text(
            "volatile int sum; struct A { virtual ~A() {} long a; };\n"
            "struct B { virtual void work() = 0; virtual ~B() {} };\n"
            "struct C : A, B { __attribute__((noinline)) void work() { for (int i = 0; i < 99; i++) sum = i; } };\n"
            "int main() { for (int i = 0; i < 10; i++) { B *volatile p = new C; p->work(); delete p; } }\n"
        )
        self.cc("g++", "-O2", "a.cpp")
        self.assertEqual(edge_calls(self.profile("./a.out"))["main", "C::work"], 10)

    def test_an_optimize_pragma_changes_no_result(self):
        values = [f"v{i}" for i in range(12)]
        (self.folder / "a.c").write_text(
            '#pragma GCC optimize("O3")\n#include <stdio.h>\nvolatile long one = 1;\n'
            "__attribute__((noinline)) static long leaf(long n) { return n + 1; }\n"
            f"int main(void) {{ long {', '.join(f'{v} = one' for v in values)}, sum = leaf(one);\n"
            + "".join(f"sum = sum * 3 + {v};" for v in values)
            + 'printf("%ld", sum); }\n'
        )
        self.cc("gcc", "-O2", "a.c")
        self.assertEqual(self.call("./a.out").stdout, str(2 * 3**12 + (3**12 - 1) // 2))

    def test_a_signal_stack_is_no_longjmp(self):
        for report in self.flows("signal_stack"):
            self.assertEqual(sums(report)["interrupted"], (1, 2, 9))

    def test_threads_and_children_are_counted(self):
        for report in self.flows("thread_and_child"):
            self.assertEqual(sums(report)["work"], (1001, 1005, 1005))
            self.assertEqual(len(report["processes"]), 2)

    def test_a_crash_shows_the_open_functions(self):
        for report in self.flows("crash", status=128 + signal.SIGABRT):
            self.assertEqual(report["threads"][0]["open"][-2:], ["crash", "f"])

    def test_exceptions_leave_the_tree_right_and_names_are_short(self):
        for compiler in COMPILERS.values():
            self.cc(compiler, "-O2", HOOKED / "throwing.cpp")
            report = self.profile("./a.out")
            found = {
                zone.get("full_name", "").split("<")[0]: (
                    zone["name"],
                    zone["calls"],
                    zone["total"],
                )
                for zone in report["zones"]
            }
            self.assertEqual(found["shop::order(int)"], ("shop::order", 1000, 106_000))
            self.assertEqual(found["shop::order(char const*)"], ("shop::order", 500, 500_000))
            self.assertEqual(found["shop::Shelf"], ("shop::Shelf<…>::take", 1000, 1000))
            self.assertEqual(edge_calls(report)["shop::order", "shop::Lock::~Lock"], 1000)

    def test_no_register_changes(self):
        features = Path("/proc/cpuinfo").read_text().split()
        widths = [(16, "sse2"), (32, "avx"), (64, "avx512f")]
        for compiler in COMPILERS:
            for width, feature in (pair for pair in widths if pair[1] in features):
                build = ["-O2", f"-m{feature}", f"-DVECTOR_BYTES={width}", HOOKED / "registers.c"]
                self.call(compiler, *build, "-o", "plain")
                self.cc(compiler, *build)
                wanted = self.call("./plain").stdout
                for variables in (
                    {"LAPSE_CLOCK": "tick"},
                    {"LAPSE_CLOCK": "os"},
                    {"LAPSE_ECHO": "*"},
                ):
                    self.assertEqual(calls(self.profile("./a.out", **variables))["weigh"], 50)
                    self.assertEqual(self.ran.stdout, wanted)

    def test_the_clock_is_tick_under_run_unless_chosen(self):
        self.cc("gcc", "-O2", *self.write_sources())
        self.assertEqual(self.profile("./a.out")["clock"], "tick")
        self.assertEqual(self.profile("./a.out", LAPSE_CLOCK="os")["clock"], "os")
        (self.folder / "alone").mkdir()
        self.call("./a.out", LAPSE_DIR="alone")
        self.assertNotEqual(self.report("alone")["clock"], "tick")


@not_sanitized
class Names(Building):
    def test_shared_libraries_and_static_functions_have_names_files_and_lines(self):
        self.write_sources()
        for compiler in COMPILERS:
            self.cc(compiler, "-O2", "-shared", "-fPIC", "vendor/leaf.c", "-o", "lib leaf.so")
            self.cc(compiler, "-O2", "main.c", "./lib leaf.so")
            report = self.profile("./a.out")
            self.assertEqual(edge_calls(report), ALL_EDGES)
            places = {name: (zone["file"], zone["line"]) for name, zone in zones(report).items()}
            self.assertEqual(places["step"], (str(self.folder / "main.c"), 2))
            self.assertEqual(places["leaf"], (str(self.folder / "vendor/leaf.c"), 1))

    def test_functions_of_one_name_in_two_files_are_two_zones(self):
        for name in "ab":
            text = f"static void same(void) {{}}\nvoid {name}(void) {{ same(); }}\n"
            (self.folder / f"{name}.c").write_text(text)
        (self.folder / "main.c").write_text("void a(), b(); int main() { a(); b(); b(); }\n")
        self.cc("gcc", "a.c", "b.c", "main.c")
        found = [
            zone["calls"] for zone in self.profile("./a.out")["zones"] if zone["name"] == "same"
        ]
        self.assertEqual(sorted(found), [1, 2])

    def test_plugins_at_one_address_keep_their_own_names(self):
        (self.folder / "host.c").write_text(
            "#include <dlfcn.h>\nint main(int argc, char **argv) { while (*++argv) {"
            'void *plugin = dlopen(*argv, RTLD_NOW); ((void (*)(void))dlsym(plugin, "run"))();'
            "dlclose(plugin); } }\n"
        )
        # The second has too much thread-local data for a fixed place.
        for name, size in (("one", 1), ("two", 100000)):
            text = f"__thread char big[{size}]; static void {name}(void) {{ big[0]++; }}\n"
            (self.folder / "plugin.c").write_text(text + f"void run(void) {{ {name}(); }}\n")
            self.cc("gcc", "-shared", "-fPIC", "plugin.c", "-o", f"{name}.so")
        self.cc("gcc", "host.c")
        edges = edge_calls(self.profile("./a.out", "./one.so", "./two.so", "./one.so"))
        self.assertEqual((edges["run", "one"], edges["run", "two"]), (2, 1))

    def test_a_saved_profile_needs_no_binary_and_a_raw_one_gets_no_wrong_names(self):
        sources = self.write_sources()
        self.cc("gcc", "-O2", *sources)
        self.profile("./a.out")
        (self.folder / "raw").mkdir()
        self.call("./a.out", LAPSE_DIR="raw")
        self.assertEqual(calls(self.report("raw")), ALL_CALLS)
        self.cc("gcc", "-O1", *sources)
        self.assertIn("binary-changed", warnings(self.report("raw")))
        self.assertTrue(all(name.startswith("a.out+0x") for name in calls(self.report("raw"))))
        (self.folder / "a.out").unlink()
        self.assertIn("binary-missing", warnings(self.report("raw")))
        self.assertEqual(calls(self.report()), ALL_CALLS)

    def test_a_stripped_binary_is_named_from_its_debug_file(self):
        self.cc("gcc", "-O2", "-s", *self.write_sources())
        self.call("objcopy", "--only-keep-debug", "a.out", "a.debug")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=a.debug", "a.out")
        self.assertEqual(calls(self.profile("./a.out")), ALL_CALLS)
        (self.folder / "a.debug").unlink()
        self.assertIn("binary-stripped", warnings(self.profile("./a.out")))

    def test_the_librarys_own_types_are_not_the_programs(self):
        self.cc("gcc", HOOKED / "flow.c")
        listed = json.loads(self.call(LAPSE, "structs", "a.out", "--format=json").stdout)
        self.assertEqual([each["name"] for each in listed["structs"]], ["scenario"])

    def test_the_host_names_what_it_exports(self):
        self.cc("gcc", "-O2", "-rdynamic", *self.write_sources())
        report = self.call("./a.out", LAPSE_REPORT="stdout").stdout
        self.assertRegex(report, r" leaf\n")
        self.assertRegex(report, r" a\.out\+0x[0-9a-f]+\n")
        self.assertIn("`lapse run` names them", report)


@not_sanitized
class Builds(Building):
    def test_functions_and_files_can_be_left_out_at_either_step(self):
        sources = self.write_sources()
        for compiler in COMPILERS:
            self.cc("--exclude", "st*", "--exclude", "main", compiler, "-O2", *sources)
            self.assertEqual(calls(self.profile("./a.out")), {"leaf": 10})
            self.cc("--exclude-file", "vendor/*", compiler, "-O2", "-c", *sources)
            self.cc(compiler, "main.o", "leaf.o")
            self.assertEqual(calls(self.profile("./a.out")), {"main": 1, "step": 10})

    def test_link_time_optimisation_is_off_unless_kept(self):
        sources = self.write_sources()
        (self.folder / sources[1]).write_text(LEAF.replace("__attribute__((noinline))", ""))
        self.cc("gcc", "-O2", "-flto", *sources)
        self.assertEqual(calls(self.profile("./a.out")), ALL_CALLS)
        self.cc("--keep-lto", "gcc", "-O2", "-flto", *sources)
        self.assertEqual(calls(self.profile("./a.out")), {"main": 1, "step": 10})

    def test_other_uses_of_a_compiler_pass_through(self):
        sources = self.write_sources()
        (self.folder / "a.h").write_text("int leaf(int);\n")
        (self.folder / "options").write_text("-c main.c")
        for compiler in COMPILERS:
            self.assertEqual(self.cc(compiler, "-v").stderr, self.call(compiler, "-v").stderr)
            for arguments in (
                ["a.h"],
                ["@options"],
                ["-E", "main.c"],
                ["-xc", *sources, "-static"],
            ):
                self.assertEqual(self.cc(compiler, "-Werror", *arguments).stderr, "")
            self.assertEqual(calls(self.profile("./a.out")), ALL_CALLS)
            self.assertIn("missing.c", self.cc(compiler, "missing.c", status=1).stderr)

    def test_what_cannot_work_is_refused_with_the_reason(self):
        self.assertIn("-pg", self.refusal("cc", "gcc", "-pg", "a.c"))
        self.assertIn("x86-64", self.refusal("cc", "gcc", "-m32", "a.c"))
        self.assertIn("Name gcc", self.refusal("cc", "app.c", "b.c"))

    def test_the_library_among_the_sources_gets_no_hooks(self):
        self.cc("gcc", "-O2", HOOKED / "flow.c", BUILD / "one_file/lapse.c")
        self.assertEqual(sums(self.profile("./a.out", "hand_placed"))["scope"], (1, 0, 11111))

    def test_make(self):
        self.write_sources()
        (self.folder / "Makefile").write_text("main: main.o vendor/leaf.o\n")
        self.call("make", CC=f"{LAPSE} cc gcc", CFLAGS="-O2")
        self.assertEqual(edge_calls(self.profile("./main")), ALL_EDGES)

    def build_with_cmake(self, text, *options, **variables):
        shutil.rmtree(self.folder / "build", ignore_errors=True)
        start = "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n"
        targets = "add_library(leaf vendor/leaf.c)\nadd_executable(app main.c)\n"
        (self.folder / "CMakeLists.txt").write_text(
            f"{start}{targets}target_link_libraries(app leaf)\n{text}"
        )
        self.call("cmake", "-S.", "-Bbuild", "-DCMAKE_BUILD_TYPE=Release", *options, **variables)
        self.call("cmake", "--build", "build")
        return calls(self.profile("build/app"))

    def test_cmake_with_an_installed_lapse(self):
        self.write_sources()
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        prefix = self.folder / "prefix"
        uses = {
            "lapse_instrument(app)\nlapse_instrument(leaf)": ALL_CALLS,
            "lapse_instrument(leaf)\ntarget_compile_options(leaf PRIVATE -fomit-frame-pointer)": {
                "leaf": 10
            },
            "lapse_instrument(app EXCLUDE st*)": {"main": 1},
        }
        for compiler in COMPILERS:
            self.assertEqual(
                self.build_with_cmake("", CC=f"{prefix}/bin/lapse cc {compiler}"), ALL_CALLS
            )
            for use, wanted in uses.items():
                text = f"find_package(lapse REQUIRED)\n{use}\n"
                self.assertEqual(
                    self.build_with_cmake(text, f"-DCMAKE_PREFIX_PATH={prefix}", CC=compiler),
                    wanted,
                )

    def test_cmake_with_lapse_as_a_subdirectory(self):
        self.write_sources()
        text = f"add_subdirectory({SOURCE} lapse)\nlapse_instrument(app)\n"
        self.assertEqual(self.build_with_cmake(text), {"main": 1, "step": 10})
