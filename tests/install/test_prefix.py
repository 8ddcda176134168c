"""`cmake --install`, and programs built against a prefix that has been moved since."""

import os
import re
from pathlib import Path

from installed import Trial
from support import BUILD, SOURCE, calls

SONAME = "liblapse.so.1"


class Prefix(Trial):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.lapse = self.prefix / "bin/lapse"

    def test_find_package(self):
        for target, is_shared in (("lapse", False), ("static", False), ("shared", True)):
            self.build_with_cmake(
                "find_package(lapse 0.1 REQUIRED)",
                f"lapse::{target}",
                f"-DCMAKE_PREFIX_PATH={self.prefix}",
            )
            self.assertEqual(SONAME in self.needed("b/app"), is_shared)
            self.assert_is_profiled("b/app", self.lapse)

    def test_find_package_through_a_link_such_as_lib_to_usr_lib(self):
        (self.folder / "root").mkdir()
        (self.folder / "root/lib").symlink_to(self.prefix / "lib")
        self.build_with_cmake(
            "find_package(lapse REQUIRED)",
            "lapse::lapse",
            f"-DCMAKE_PREFIX_PATH={self.folder}/root",
        )
        self.assert_is_profiled("b/app", self.lapse)

    def test_pkg_config_shared(self):
        self.build_with_pkg_config(self.prefix)
        self.assertIn(SONAME, self.needed("app"))
        self.assert_is_profiled("./app", self.lapse, LD_LIBRARY_PATH=self.prefix / "lib")

    def test_pkg_config_static(self):
        self.build_with_pkg_config(self.prefix, is_static=True)
        self.assertEqual(self.needed("app"), set())
        self.assert_is_profiled("./app", self.lapse)

    def test_tracys_macros_through_find_package(self):
        self.instrument_for_tracy()
        self.build_with_cmake(
            "find_package(lapse REQUIRED)\nadd_compile_definitions(TRACY_ENABLE)",
            "lapse::tracy",
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
        )
        self.assert_is_profiled("b/app", self.lapse)

    def test_tracys_macros_through_pkg_config(self):
        self.instrument_for_tracy()
        self.build_with_pkg_config(self.prefix, "-DTRACY_ENABLE", package="lapse-tracy")
        self.assert_is_profiled("./app", self.lapse, LD_LIBRARY_PATH=self.prefix / "lib")
        self.build_with_pkg_config(self.prefix, package="lapse-tracy")
        self.assertNotIn("lapse", self.call("nm", "app").stdout)

    def test_the_header_and_the_one_file_in_a_makefile_project(self):
        for path in ("include/lapse.h", "share/lapse/lapse.c"):
            self.call("cp", self.prefix / path, ".")
        self.call("make")
        self.assert_is_profiled("./app", self.lapse)

    def test_lapse_cc_finds_its_files(self):
        if os.uname().machine != "x86_64":
            self.skipTest("there are no hooks for this CPU")
        self.call(self.lapse, "cc", "gcc", "-xc", "-", input="int main(void) { return 0; }")
        self.assertEqual(calls(self.profile("./a.out")), {"main": 1})

    def test_no_file_for_finding_it_names_the_checkout_or_the_first_prefix(self):
        files = [*self.prefix.glob("lib/cmake/lapse/*"), *self.prefix.glob("lib/pkgconfig/*")]
        for file in files:
            for place in (SOURCE, BUILD, self.folder):
                self.assertNotIn(f"{place}/", file.read_text())

    def test_the_shared_library_exports_the_listed_names(self):
        """A name may be added to the list, but never removed or given another version."""
        library = self.prefix / "lib/liblapse.so"
        listed = (Path(__file__).parent / "exported_names.txt").read_text().split()
        versions = {name.split("@")[-1] for name in listed}
        exported = self.call("nm", "--dynamic", "--defined-only", "-j", library).stdout.split()
        self.assertEqual(set(exported) - versions, {*listed, "clone@@LAPSE_1"})
        self.assertRegex(self.call("objdump", "-p", library).stdout, rf"SONAME +{SONAME}\n")

    def test_the_listed_names_are_those_that_the_headers_declare(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/*.h"))
        declared = re.findall(r"^LAPSE_\w*API\b[^(;]*\b(lapse_\w+)\(", headers, re.MULTILINE)
        listed = (Path(__file__).parent / "exported_names.txt").read_text().split()
        self.assertEqual(set(declared), {name.split("@")[0] for name in listed})
