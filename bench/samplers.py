"""Runs a command under lapse's sampler or perf's, and puts their results in the same terms."""

import bisect
import functools
import re
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import environment
from profilers import Costs, by_full_name, output_of

# The shell is inside the profiler, so these times leave out the profiler's start and end.
TIMED = 'TIMEFORMAT="%3R %3U"; { time "$@" >/dev/null; } 2>times; echo $EPOCHREALTIME >>times'
UNPLACED = ("(kernel)", "(unsampled)")
# The dynamic loader runs before the program's first function.
FIRST_FUNCTION = re.compile(r"\b(__libc_start_main|_dl_start\b)")


@dataclass
class Times:
    seconds: float
    user_seconds: float
    seconds_after: float  # from the program's end to the profiler's


@dataclass
class Sample:
    """Its innermost frame, and whether its stack is whole."""

    offset: int
    symbol: str
    binary: str
    is_whole: bool


def timed(profiler: list[str], command: list[str], folder: Path) -> Times:
    subprocess.run(
        [*profiler, "bash", "-ec", TIMED, "bash", *command],
        cwd=folder,
        env=environment(LC_ALL="C"),
        check=True,
        capture_output=True,
    )
    end = time.time()
    seconds, user_seconds, program_end = map(float, (folder / "times").read_text().split())
    return Times(seconds, user_seconds, end - program_end)


def perf_record(rate: int) -> list[str]:
    return f"perf record -q -o perf.data -e cpu-clock:u -F {rate} --call-graph dwarf --".split()


def perf_report_seconds(folder: Path) -> float:
    """Without inlined functions, which lapse's report leaves out too, and perf is slow to find."""
    start = time.perf_counter()
    output_of("perf report -i perf.data --stdio --no-inline -g none".split(), folder)
    return time.perf_counter() - start


def perf_samples(folder: Path, depth: int = 1000) -> list[Sample]:
    script = "perf script -i perf.data -F ip,sym,dso --no-inline --no-demangle --max-stack".split()
    samples = []
    for stack in output_of([*script, str(depth)], folder).split("\n\n"):
        if frame := re.search(r"^\s*([0-9a-f]+) (.*) \((.*)\)$", stack, re.MULTILINE):
            is_whole = bool(FIRST_FUNCTION.search(stack))
            samples.append(Sample(int(frame[1], 16), frame[2], frame[3], is_whole))
    return samples


@functools.cache
def first_address(binary: str) -> int:
    segments = output_of(["readelf", "-lW", binary], Path())
    return int(re.findall(r"LOAD +\w+ (\w+)", segments)[0], 16)


@functools.cache
def function_offsets(binary: str) -> list[int]:
    frames = output_of(["readelf", "--debug-dump=frames,no-follow-links", binary], Path())
    starts = re.findall(r" FDE .* pc=(\w+)\.\.", frames)
    return sorted(int(start, 16) - first_address(binary) for start in starts)


def is_by_function(binary: str) -> bool:
    """The two tools pick different aliases for the functions of the language's own libraries."""
    return binary.startswith("/") and not re.search(r"/(lib(c|m|stdc\+\+)\.so|ld-)", binary)


def perf_costs(samples: Iterable[Sample], folder: Path) -> Costs:
    costs: Costs = {}
    for sample in samples:
        name = sample.symbol
        if not is_by_function(sample.binary):
            name = Path(sample.binary).name
        elif name == "[unknown]":
            offsets = function_offsets(sample.binary)
            start = offsets[bisect.bisect_right(offsets, sample.offset) - 1]
            name = f"{Path(sample.binary).name}+{start:#x}"
        costs[name] = costs.get(name, 0) + 1
    return by_full_name(list(costs.items()), folder)


def lapse_costs(report: Any) -> Costs:
    costs: Costs = {}
    for zone in report["zones"]:
        name, binary = zone["full_name"] or zone["name"], zone["binary"]
        if name in UNPLACED:
            continue
        if binary and not is_by_function(binary):
            name = Path(binary).name
        elif binary and (unnamed := re.fullmatch(r".*\+(0x\w+)", name)):
            start = int(unnamed[1], 16)
            start -= first_address(binary) if start >= first_address(binary) else 0
            name = f"{Path(binary).name}+{start:#x}"
        costs[name] = costs.get(name, 0) + zone["self"]
    return costs


def lapse_whole_share(report: Any) -> float:
    """Of the time in samples."""
    roots = [edge for edge in report["edges"] if edge["caller_id"] == 0]
    whole = sum(zone["total"] for zone in report["zones"] if FIRST_FUNCTION.match(zone["name"]))
    return float(whole / sum(edge["total"] for edge in roots if edge["callee"] not in UNPLACED))
