"""Builds the real programs that every-function profiling is measured on."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

SOURCES = Path(__file__).parent / "programs"
DUKTAPE = Path("/usr/share/duktape")
COMPILERS = {"gcc": "g++", "clang": "clang++"}
NO_TAIL_CALLS = "-fno-optimize-sibling-calls"
# Whether `lapse cc` builds it, and its flags beside those of a release.
VARIANTS: dict[str, tuple[bool, list[str]]] = {
    "plain": (False, []),
    "hooked": (True, []),
    "plain-calls": (False, [NO_TAIL_CALLS]),
    "hooked-calls": (True, [NO_TAIL_CALLS]),
    "pg-calls": (False, [NO_TAIL_CALLS, "-pg"]),
    **{level: (False, [f"-{level}"]) for level in ("O0", "O1", "O3", "Os")},
    "lto": (False, ["-flto=auto"]),
    "no-plt": (False, ["-fno-plt"]),
    "cf-protection": (False, ["-fcf-protection"]),
    "no-pie": (False, ["-fno-pie"]),
}


@dataclass(frozen=True)
class Workload:
    name: str
    sources: tuple[Path, ...]
    rounds: int  # for about a second
    slowdown: float | None
    distance: float | None  # from perf, above perf's own
    has_longjmp: bool = False
    is_seeded: bool = False  # by addresses and the time


WORKLOADS = [
    Workload("stb codec", (SOURCES / "codec.c",), 8, 1.1, 3),
    Workload(
        "Duktape", (SOURCES / "interpreter.c", DUKTAPE / "duktape.c"), 32, 1.6, 11, True, True
    ),
    Workload("C++ parser", (SOURCES / "parser.cpp",), 40, 1.6, 11),
    # Nothing was tuned on this one.
    Workload("std::regex", (SOURCES / "matcher.cpp",), 200, None, None),
]


def is_wanted(name: str) -> bool:
    """Whether the benchmarks of counting are to run this program or build."""
    return any(part in name for part in os.environ.get("COUNTING_PROGRAMS", "").split(","))


def build_one(
    bench: Bench, workload: Workload, compiler: str, variant: str, *libraries: str
) -> str:
    is_hooked, flags = VARIANTS[variant]
    program = bench.build / "workloads" / f"{workload.sources[0].stem}-{compiler}-{variant}"
    program.parent.mkdir(exist_ok=True)
    driver = COMPILERS[compiler] if workload.sources[0].suffix == ".cpp" else compiler
    wrapper = [bench.lapse, "cc"] if is_hooked else []
    # Debian's valgrind cannot read clang's DWARF 5.
    command = [*wrapper, driver, "-O2", "-gdwarf-4", "-DNDEBUG", *flags]
    objects = [Path(f"{program}.{source.stem}.o") for source in workload.sources]
    for source, made in zip(workload.sources, objects):
        inputs = [source, SOURCES.parents[1] / "cmake" / "instrument.cmake"]
        if not made.exists() or any(made.stat().st_mtime < each.stat().st_mtime for each in inputs):
            subprocess.run([*command, f"-I{DUKTAPE}", "-c", source, "-o", made], check=True)
    linking = ["-no-pie"] if "-fno-pie" in flags else []
    subprocess.run([*command, *linking, *objects, *libraries, "-lm", "-o", program], check=True)
    return str(program.resolve())


def build(bench: Bench, workload: Workload, compiler: str, *variants: str) -> list[str]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda each: build_one(bench, workload, compiler, each), variants))
