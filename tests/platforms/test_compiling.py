"""The platforms that nothing here can run."""

import os
import unittest
from pathlib import Path

import targets
from support import SOURCE, Case
from targets import INCLUDE, ONE_FILE, PROGRAMS

ZIG = Path(os.environ.get("ZIG", ""))


@unittest.skipUnless(ZIG.is_file(), "there is no zig, and no micromamba to install it")
class Bsd(Case):
    def check(self, target, loader, header_folders):
        # Given the chance, zig spends a minute on building run-time libraries of its own.
        flags = f"-target {target} -O0 -g0 -fno-sanitize=undefined -rtlib=none".split()
        flags += ["-Wall", "-Wextra", "-Werror"]
        self.call(ZIG, "cc", *flags, INCLUDE, ONE_FILE, PROGRAMS / "every_macro.c", "-o", "program")
        self.assertIn(loader, (self.folder / "program").read_bytes())
        headers = ZIG.parent.parent / "lib/zig/libc/include"
        return [f"-isystem{headers / folder}" for folder in header_folders]

    def test_macos_links(self):
        self.check("x86_64-macos", b"/usr/lib/dyld", [])
        headers = self.check("aarch64-macos", b"/usr/lib/dyld", ["any-macos-any"])
        self.tidy("--target=arm64-apple-macos11", *headers)

    def test_freebsd_links(self):
        folders = ["x86_64-freebsd-none", "generic-freebsd"]
        headers = self.check("x86_64-freebsd", b"/libexec/ld-elf.so.1", folders)
        self.tidy("--target=x86_64-freebsd14", "-D__FreeBSD_version=1400000", *headers)

    def tidy(self, *flags):
        targets.tidy((SOURCE / "lib/os/bsd").glob("*.c"), ["-nostdlibinc", *flags])


class Msvc(Case):
    """clang's MSVC target. Without __clang__, the header takes the branches for MSVC itself."""

    AS_MSVC = ["-U__clang__", "-D__attribute__(x)=not_in_msvc", "-D__atomic_load_n=not_in_msvc"]

    def compile(self, source, *flags, status=0):
        (self.folder / "stdio.h").write_text(
            "typedef struct F FILE; int printf(const char *, ...);"
        )
        target = ["--target=x86_64-pc-windows-msvc", "-ffreestanding", "-I.", INCLUDE]
        warnings = ["-Wall", "-Wextra", "-Werror"]
        return self.call("clang", *target, *warnings, *flags, "-c", source, status=status).stderr

    def function(self, body):
        (self.folder / "zone.c").write_text(f"#include <lapse.h>\nvoid work(void) {{ {body} }}\n")
        return "zone.c"

    def test_a_scoped_zone_in_c_is_an_error_that_points_to_begin_and_end(self):
        for zone in ('LAPSE_ZONE("a");', "LAPSE_FUNCTION();", 'LAPSE_ZONE_BYTES("a", 1);'):
            errors = self.compile(self.function(zone), *self.AS_MSVC, status=1)
            self.assertRegex(errors.splitlines()[0], r"^zone.c:2.*use_LAPSE_BEGIN_and_LAPSE_END")

    def test_the_rest_of_the_header_compiles_in_c(self):
        body = (
            'LAPSE_BEGIN("a"); LAPSE_BYTES(1); LAPSE_COUNTER("c", 1); LAPSE_END(); LAPSE_FRAME();'
        )
        self.compile(self.function(body), *self.AS_MSVC)

    def test_all_of_it_compiles_in_cxx_when_switched_off_and_with_clang_cl(self):
        for flags in (
            self.AS_MSVC + ["-xc++"],
            self.AS_MSVC + ["-DLAPSE_ENABLED=0"],
            [],
            ["-xc++"],
        ):
            self.compile(PROGRAMS / "every_macro.c", *flags)
