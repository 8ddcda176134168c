"""What lapse cc makes of a compiler's options, however they are spelled."""

import shutil

from support import LAPSE, Case, calls, not_sanitized, warnings, zones

SOURCE = """volatile int sum;
__attribute__((noinline)) static void leaf(int n) { sum += n; }
__attribute__((noinline)) void step(int n) { leaf(n); sum++; }
int main(int argc, char **argv) { for (int i = 0; i < 10; i++) step(i + argc); return 0; }
"""
ALL_CALLS = {"main": 1, "step": 10, "leaf": 10}
LINKERS = [name for name in ("bfd", "gold", "lld") if shutil.which(f"ld.{name}")]


@not_sanitized
class Options(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "a.c").write_text(SOURCE)

    def cc(self, *arguments):
        return self.call(LAPSE, "cc", *arguments)

    def test_no_spelling_strips_and_the_options_beside_it_stay(self):
        kept = "--defsym=kept=1"
        (self.folder / "linker").write_text(f"-s {kept}\n")
        (self.folder / "compiler").write_text(f"-Wl,-O1,-s '-DA=b c' -Xlinker {kept} @inner\n")
        (self.folder / "inner").write_text("-s -Wl,@linker\n")
        (self.folder / "symbols").write_text("main\n")
        for compiler, options in (
            ("gcc", f"-Wl,-O1,-s,{kept}"),
            ("gcc", f"-Xlinker -s -Xlinker {kept} -Xlinker -S"),
            ("gcc", f"-Wl,-strip-all,--strip-deb -Wl,{kept},-x,--discard-all -ggdb0 -gtoggle"),
            ("gcc", f"--for-linker=-s --for-linker --strip-all --for-linker={kept}"),
            ("gcc", f"-Wl,--retain-symbols-file -Wl,symbols,{kept},--retain-symbols-file=symbols"),
            ("gcc", "-Wl,@linker"),
            ("gcc", "@compiler"),
            ("clang", "@compiler"),
        ):
            with self.subTest(options):
                self.cc(compiler, "-O2", "a.c", *options.split())
                report = self.profile("./a.out")
                self.assertEqual(calls(report), ALL_CALLS)
                self.assertEqual(zones(report)["leaf"]["line"], 2)
                self.assertIn(" kept\n", self.call("nm", "a.out").stdout)

    def test_a_response_file_that_strips_may_be_longer_than_a_command(self):
        (self.folder / "options").write_text("-s " + f"-Wl,--defsym={'a' * 4000}=1 " * 2000)
        self.cc("clang", "a.c", "@options")
        self.assertEqual(calls(self.profile("./a.out")), ALL_CALLS)

    def test_another_target_is_refused_in_every_spelling(self):
        (self.folder / "arm.cfg").write_text("--target=aarch64-linux-gnu\n")
        for options in (
            "-target aarch64-linux-gnu",
            "--target=aarch64-linux-gnu -m64",
            "-m32 -target x86_64-linux-gnu",
            "-target x86_64-apple-darwin",
            "--config ./arm.cfg",
            "@arm.cfg",
        ):
            self.assertIn("x86-64", self.refusal("cc", "clang", *options.split(), "-c", "a.c"))
        self.cc("clang", "-target", "x86_64-linux-gnu", "-m32", "-m64", "a.c")
        self.assertEqual(calls(self.profile("./a.out")), ALL_CALLS)

    def test_functions_are_left_out_however_they_call_the_hooks(self):
        builds = [
            "gcc -mcmodel=large",
            "gcc -mcmodel=large -fno-pie -no-pie",
            "gcc -mcmodel=medium -fPIC",
            "gcc -fPIC -no-pie -Wa,-mrelax-relocations=no",
            "clang -mcmodel=large",
            *(f"gcc -fPIC -Wa,-mrelax-relocations=no -fuse-ld={linker}" for linker in LINKERS),
        ]
        for build in builds:
            with self.subTest(build):
                self.cc("--exclude", "step", *build.split(), "-O2", "a.c", "--output", "app")
                report = self.profile("./app")
                self.assertEqual(calls(report), {"main": 1, "leaf": 10})
                self.assertLessEqual(set(warnings(report)), {"ticker-starved"})

    def test_cmakes_launcher_variables(self):
        (self.folder / "b.cpp").write_text("int twice(int n) { return 2 * n; }\n")
        (self.folder / "main.cpp").write_text("int twice(int);\nint main() { return twice(0); }\n")
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.21...3.28)\nproject(app CXX)\n"
            "set(CMAKE_CXX_STANDARD 20)\nadd_library(b STATIC b.cpp)\n"
            "add_executable(app main.cpp)\ntarget_link_libraries(app b)\n"
        )
        launchers = {f"CMAKE_CXX_{step}_LAUNCHER": f"{LAPSE};cc" for step in ("COMPILER", "LINKER")}
        self.call("cmake", "-GNinja", "-S.", "-Bbuild", CXX="clang++", **launchers)
        self.call("cmake", "--build", "build")
        self.assertEqual(calls(self.profile("build/app")), {"main": 1, "twice": 1})
