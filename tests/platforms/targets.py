"""How to build for each platform, and how to run the result here."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, SOURCE

ONE_FILE = BUILD / "one_file" / "lapse.c"
PROGRAMS = SOURCE / "tests" / "programs"
INCLUDE = f"-I{SOURCE}/include"
WINE = Path("/usr/lib/wine")
LIBLOG = "/usr/lib/x86_64-linux-gnu/android"
STRICT = "-std=c99 -Wall -Wextra -Wshadow -Wpedantic -Wconversion -Wformat=2 -Wundef -Werror"


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(done.args)}\n{done.stdout}{done.stderr}")


def tidy(files, flags):
    """Lints files that the native build leaves out."""
    common = ["-std=c99", "-D_GNU_SOURCE", INCLUDE, f"-I{SOURCE}/lib"]
    run("clang-tidy", "--quiet", *files, "--", *common, *flags)


@dataclass
class Target:
    name: str
    compiler: str
    runner: str = ""
    flags: str = ""
    libraries: str = "-pthread -ldl"
    program_suffix: str = ""
    library: str = "lib/liblapse.so"

    @property
    def folder(self):
        return BUILD / "platforms" / self.name

    @property
    def shared_library(self):
        return self.folder / "cmake" / self.library

    def compile(self, *arguments):
        run(self.compiler, INCLUDE, *self.flags.split(), *arguments)

    def build_library(self):
        """From the one file, with the inner names left visible for the unit tests."""
        self.folder.mkdir(parents=True, exist_ok=True)
        source = self.folder / "lapse.c"
        source.write_text(ONE_FILE.read_text().replace("#define LAPSE_ONE_UNIT\n", ""))
        self.compile(*STRICT.split(), "-O2", "-c", source, "-o", self.folder / "lapse.o")

    def build_shared_library(self):
        """As a user would, with CMake."""
        toolchain = SOURCE / "cmake" / "toolchains" / f"{self.name}.cmake"
        choice = f"--toolchain={toolchain}"
        if not toolchain.exists():
            choice = f"-DCMAKE_C_COMPILER={self.compiler}"
        options = ["-GNinja", "-DCMAKE_BUILD_TYPE=None", "-DLAPSE_TOOL=OFF", "-DLAPSE_WERROR=ON"]
        run("cmake", "-S", SOURCE, "-B", self.folder / "cmake", choice, *options)
        run("cmake", "--build", self.folder / "cmake", "--target", "lapse_shared")

    def build_program(self, *sources):
        """Returns the command that runs it."""
        program = self.folder / (sources[0].stem + self.program_suffix)
        headers = [f"-I{SOURCE}/{folder}" for folder in ("lib", "tool", "tests/platforms")]
        headers += ["-D_GNU_SOURCE", "-DIS_SLOW_BUILD=1"]
        inputs = [*sources, self.folder / "lapse.o", *self.libraries.split(), "-lm"]
        self.compile(*headers, *inputs, "-o", program)
        return [*self.runner.split(), program]


ARMV7 = Target(
    "armv7",
    "arm-linux-gnueabihf-gcc",
    runner="qemu-arm -cpu cortex-a15 -L /usr/arm-linux-gnueabihf",
    flags="-D_FILE_OFFSET_BITS=64",
)
AARCH64 = Target(
    "aarch64",
    "aarch64-linux-gnu-gcc",
    runner="qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu",
)
WINDOWS = Target(
    "windows",
    "x86_64-w64-mingw32-gcc",
    runner=f"{WINE}/wine64",
    libraries="-static -pthread",
    program_suffix=".exe",
    library="bin/liblapse.dll",
)
MUSL = Target("musl", "musl-gcc")
# The library's Android branches, on this machine's libc and Android's own liblog.
LOGCAT = Target(
    "logcat",
    "gcc",
    flags="-D__ANDROID__ -isystem /usr/include/android",
    libraries=f"-pthread -L{LIBLOG} -Wl,-rpath,{LIBLOG} -llog",
)
