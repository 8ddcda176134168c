"""What the tests of counted calls share."""

import functools
import os
import platform
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, LAPSE, SOURCE, Case

PROGRAMS = SOURCE / "tests/programs/counted"
BUILT = tempfile.TemporaryDirectory()
CC = os.environ["CC"]


@functools.cache
def built(sources, *flags, compiler=CC, name="program"):
    """`sources` has spaces between its names."""
    output = Path(tempfile.mkdtemp(dir=BUILT.name)) / name
    files = [PROGRAMS / source for source in sources.split()]
    subprocess.run(
        [compiler, "-O2", "-D_GNU_SOURCE", *files, "-o", output, "-pthread", *flags], check=True
    )
    return output


def with_plugins():
    """It finds them by its RUNPATH."""
    small = built("plugin.c", "-shared", "-fPIC", "-DNAME=small", name="small.so")
    large = built("plugin.c", "-shared", "-fPIC", "-DNAME=large", "-DMANY", name="large.so")
    return built("calls.c", f"-Wl,--enable-new-dtags,-rpath,{small.parent}:{large.parent}")


def note_of(report):
    return " ".join(each["text"] for each in report["warnings"] if each["code"] == "calls-unknown")


@unittest.skipUnless(
    platform.machine() == "x86_64" and (BUILD / "lib/liblapse_counter.so").exists(),
    "calls are counted on x86-64 with glibc",
)
class Counted(Case):
    def count(self, *command, options=(), wrapper=(), **keywords):
        run = [*wrapper, LAPSE, "run", *options, "-o", "run.lapse", "--"]
        self.ran = self.call(*run, *command, XDG_CACHE_HOME=self.folder, **keywords)
        return self.report()

    def assert_has(self, found, expected):
        self.assertEqual({key: found.get(key, "missing") for key in expected}, expected)
