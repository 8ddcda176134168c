"""Functions that end without a return of their own, and children that share a thread's data."""

from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized, sums, warnings

HOOKED = SOURCE / "tests" / "programs" / "hooked"
JUMPS = ["by_longjmp", "by_setcontext", "by_vfork", "by_handler", "by_catch"]
UNWINDINGS = ["by_destructor", "by_pthread_exit", "by_cancellation"]


@not_sanitized
class Landings(Case):
    def check_own_time(self, scenario, wanted):
        report = self.profile("./a.out", scenario)
        self.assertEqual({name: sums(report)[name][1] for name in wanted}, wanted, scenario)
        self.assertEqual(warnings(report), {}, scenario)

    def check(self, build, unwindings=UNWINDINGS):
        self.call(LAPSE, "cc", *build.split(), "-O2", HOOKED / "landings.cpp")
        jumpers = {"jump": 33, "jump_by_pointer": 33, "jump_to_libc": 3}
        self.check_own_time("tail_calls", {"tail_calls": 9000, **jumpers})
        self.assertEqual(self.ran.stdout, "16 16 16 ")
        self.check_own_time(
            "throw_through_tail_call", {"throw_through_tail_call": 1000, "jump": 11}
        )
        # A backtrace has the stub in the place of the function that jumped.
        self.assertEqual(self.call("./a.out", "trace").stdout, "1")
        for scenario in JUMPS:
            self.check_own_time(scenario, {scenario: 1000, "leave": 1})
        for scenario in unwindings:
            self.check_own_time(scenario, {"clean_up": 1000, "leave": 1})
        self.assertIn("stack-switched", warnings(self.profile("./a.out", "switch_stacks")))
        self.assertEqual(warnings(self.profile("./a.out", "switch_stacks", "declared")), {})

    def test_gcc(self):
        self.check("g++ -D_FORTIFY_SOURCE=2 -fcf-protection")

    def test_gcc_linked_statically(self):
        self.check("g++ -static")

    def test_gcc_at_a_fixed_address(self):
        self.check("g++ -no-pie -fno-pie", unwindings=[])

    def test_clang(self):
        self.check("clang++")

    def test_main_is_not_under_a_constructor_that_ends_in_a_tail_call(self):
        (self.folder / "a.cpp").write_text("struct A { ~A(); } a; A::~A() {} int main() {}\n")
        self.call(LAPSE, "cc", "g++", "-O2", "a.cpp")
        self.assertEqual(edge_calls(self.profile("./a.out"))["(root)", "main"], 1)

    def test_a_shared_library_may_need_a_wrapped_function_of_no_version(self):
        (self.folder / "lib.c").write_text("int vfork(void); int f(void) { return vfork(); }\n")
        (self.folder / "a.c").write_text("int f(void); int main(int n) { return n > 1 && f(); }\n")
        self.call("gcc", "-shared", "-fPIC", "-nostdlib", "lib.c", "-o", "lib.so")
        self.call(LAPSE, "cc", "gcc", "a.c", "./lib.so")
        self.assertEqual(calls(self.profile("./a.out")), {"main": 1})

    def test_calls_are_exact_after_the_stubs_are_used_up(self):
        sites = 9000
        (self.folder / "a.c").write_text(
            "#include <setjmp.h>\n#include <stdlib.h>\njmp_buf landing;\n"
            "__attribute__((noipa)) long to_libc(void) { return random(); }\n"
            "__attribute__((noipa)) void leave(void) { longjmp(landing, 1); }\n"
            "__attribute__((noipa)) void after(void) {}\n"
            f"int main(void) {{ {'to_libc();' * sites} if (!setjmp(landing)) leave();"
            " after(); return 0; }\n"
        )
        self.call(LAPSE, "cc", "gcc", "-O1", "-foptimize-sibling-calls", "a.c")
        report = self.profile("./a.out", LAPSE_CLOCK="counter")
        callees = {"to_libc": sites, "leave": 1, "after": 1}
        wanted = {("main", name): count for name, count in callees.items()}
        self.assertEqual(edge_calls(report), {("(root)", "main"): 1, **wanted})
        self.assertEqual(warnings(report), {})

    def test_every_object_is_marked_for_cet(self):
        for archive in ("liblapse_hooks.a", "liblapse.a"):
            notes = self.call("readelf", "--notes", BUILD / "lib" / archive).stdout
            self.assertEqual(notes.count("IBT, SHSTK"), len(notes.split("File: ")[1:]), archive)
            self.assertIn("IBT, SHSTK", notes)


@not_sanitized
class Clones(Case):
    def test_a_child_in_the_same_memory_is_not_recorded_and_harms_nothing(self):
        source = ["-O2", "-D_GNU_SOURCE", f"-I{SOURCE}/include", HOOKED / "cloning.c"]
        zones = {"in parent": 50001}
        builds = [
            ([LAPSE, "cc", "gcc", *source], {"main": 1, "parent_step": 50001, **zones}),
            (["gcc", *source, BUILD / "lib/liblapse.a", "-pthread"], zones),
            (["gcc", *source, f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-llapse"], zones),
        ]
        for build, wanted in builds:
            self.call(*build)
            self.assertEqual(calls(self.profile("./a.out")), wanted)
