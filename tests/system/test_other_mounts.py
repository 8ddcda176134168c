"""A process that sees other files than the reader does, as in a container, still has names."""

import os
import re
import shutil
import unittest

from support import LAPSE, LINK_FLAGS, Case

CC = os.environ["CC"]
LIBRARY = "volatile int sink;\nvoid in_library(void) { sink = 1; }\n"
MAIN = """\
#include <stdio.h>
void in_library(void);
int main(void)
{
    in_library();
    puts("ready");
    fflush(stdout);
    return getchar();
}
"""


class OtherMounts(Case):
    def build(self, *flags):
        for folder in ("built", "inside", "debug"):
            (self.folder / folder).mkdir()
        (self.folder / "part.c").write_text(LIBRARY)
        (self.folder / "main.c").write_text(MAIN)
        self.call(LAPSE, "cc", CC, *flags, "-shared", "-fPIC", "part.c", "-o", "built/libpart.so")
        link = [*LINK_FLAGS, "-Lbuilt", "-lpart", "-Wl,-rpath,$ORIGIN"]
        self.call(LAPSE, "cc", CC, *flags, "main.c", *link, "-o", "built/app")

    def start_inside(self, mounts="true"):
        script = f"mount --bind built inside && {mounts} && exec inside/app"
        host = self.start(*self.in_own_mounts(script))
        self.assertEqual(host.stdout.readline(), "ready\n")
        return host.pid

    def check_names(self, pid):
        report = self.report(pid)
        self.assertEqual(
            {
                zone["name"]: (os.path.basename(zone["file"]), zone["line"])
                for zone in report["zones"]
            },
            {"main": ("main.c", 3), "in_library": ("part.c", 2)},
        )
        self.assertIn("sink = 1;", self.call(LAPSE, "annotate", pid, "in_library").stdout)

    def test_binaries_that_only_the_process_sees(self):
        self.build()
        self.check_names(self.start_inside())

    def test_a_process_with_another_root(self):
        self.build()
        script = "mount --rbind / debug && mount --bind built debug$PWD/inside"
        host = self.start(*self.in_own_mounts(f"{script} && exec chroot debug $PWD/inside/app"))
        self.assertEqual(host.stdout.readline(), "ready\n")
        self.check_names(host.pid)

    def test_a_debug_file_beside_the_binary(self):
        self.build()
        self.call("objcopy", "--only-keep-debug", "built/libpart.so", "built/part.debug")
        self.call("objcopy", "-S", "--add-gnu-debuglink=built/part.debug", "built/libpart.so")
        self.check_names(self.start_inside())

    def test_another_file_at_the_same_path_is_not_taken_even_without_a_build_id(self):
        self.build("-Wl,--build-id=none")
        shutil.copy(self.folder / "built" / "app", self.folder / "inside" / "libpart.so")
        self.check_names(self.start_inside())

    @unittest.skipUnless(os.path.isdir("/usr/lib/debug"), "there is no folder to mount over")
    def test_debug_files_that_only_the_process_sees(self):
        self.build("-Wl,--build-id")
        for binary in ("built/app", "built/libpart.so"):
            notes = self.call("readelf", "-n", binary).stdout
            [(start, rest)] = re.findall(r"Build ID: (..)(\w+)", notes)
            folder = self.folder / "debug" / ".build-id" / start
            folder.mkdir(parents=True, exist_ok=True)
            self.call("objcopy", "--only-keep-debug", binary, folder / f"{rest}.debug")
            self.call("strip", binary)
        self.check_names(self.start_inside("mount --bind debug /usr/lib/debug"))

    def test_a_library_that_has_been_deleted(self):
        self.build("-Wl,--build-id")
        pid = self.start_inside()
        mapped = f"/proc/{pid}/map_files/"
        if not os.access(mapped + os.listdir(mapped)[0], os.R_OK):
            self.skipTest("only a privileged reader can open a process's mapped files")
        (self.folder / "built" / "libpart.so").unlink()
        self.check_names(pid)
