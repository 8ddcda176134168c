"""What counting calls costs a sampled program: in speed, in fair times, and at its start.

COUNTING_PROGRAMS picks programs by a part of their names, such as "codec,parser".
"""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Bench, Row, environment, ratio_row
from profilers import distance, lapse_report, output_of
from samplers import lapse_costs, perf_costs, perf_record, perf_samples, timed
from sampling import FAST_RATE, TURNS, built
from workloads import SOURCES, WORKLOADS, Workload, is_wanted

# The most slowdown, and the most points from perf above perf's own.
TARGETS = {"stb codec": (1.08, 2), "C++ parser": (1.2, 7), "Duktape": (1.3, 7)}
CROWD = Workload("crowd", (SOURCES / "crowd.c",), 20, None, None)
# Nearly all of its code is in libLLVM.
LARGE_PROGRAM, LARGE_BINARY = ["llvm-ar", "--version"], "libLLVM"
START_TURNS = 3


def lapse_run(bench: Bench, *options: str) -> list[str]:
    return [bench.lapse, "run", *options, "-o", "run.lapse", "--"]


def counted_report(bench: Bench, binary: str, folder: Path) -> Any:
    """A run that counted nothing would meet every target."""
    report = lapse_report(bench.lapse, "run.lapse", folder)
    if not any(zone["calls"] and binary in (zone["binary"] or "") for zone in report["zones"]):
        raise RuntimeError(f"no calls were counted in {binary}")
    return report


def each_workload() -> Iterator[tuple[Workload, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        for workload in WORKLOADS:
            if workload.name in TARGETS and is_wanted(workload.name):
                yield workload, Path(folder)


def spread(ratios: list[float]) -> str:
    return f"{min(ratios):.2f} to {max(ratios):.2f}"


def slowdown(bench: Bench) -> Iterator[Row]:
    profilers = {"counted": lapse_run(bench), "sampled": lapse_run(bench, "--calls", "none")}
    for workload, folder in each_workload():
        command = built(bench, workload).lasting(0.7)
        ratios: dict[str, list[float]] = {name: [] for name in profilers}
        for turn in range(TURNS):
            seconds = {}
            for name in ["counted", "plain", "sampled"][:: 1 if turn % 2 else -1]:
                seconds[name] = timed(profilers.get(name, []), command, folder).seconds
                if name == "counted":
                    counted_report(bench, command[0], folder)
            for name in profilers:
                ratios[name].append(seconds[name] / seconds["plain"])
        counted, sampled = (statistics.median(ratios[name]) for name in profilers)
        detail = f"{spread(ratios['counted'])}; sampling alone {sampled:.2f}×"
        what = f"slowdown with calls counted, {workload.name}"
        yield ratio_row(what, counted, "×", TARGETS[workload.name][0], detail)


def threads(bench: Bench) -> Iterator[Row]:
    def two_to_one(profiler: list[str], turn: int) -> float:
        seconds = {
            count: float(output_of([*profiler, program, str(count), rounds], Path(folder)))
            for count in ((1, 2) if turn % 2 else (2, 1))
        }
        return seconds[2] / seconds[1]

    program, rounds = built(bench, CROWD).with_rounds(CROWD.rounds)
    plain, counted = [], []
    with tempfile.TemporaryDirectory() as folder:
        for turn in range(3 * TURNS):
            plain.append(two_to_one([], turn))
            counted.append(two_to_one(lapse_run(bench), turn))
            counted_report(bench, program, Path(folder))
    detail = f"{spread(counted)}; without lapse {statistics.median(plain):.2f}×"
    what = "two threads in the same functions, each, to one"
    yield ratio_row(what, statistics.median(counted), "×", 1.05, detail)


def fairness(bench: Bench) -> Iterator[Row]:
    """lapse's run lies between two of perf's, which are on the program as it is."""
    for workload, folder in each_workload():
        command = built(bench, workload).lasting(2.5)
        timed(perf_record(FAST_RATE), command, folder)
        first = perf_costs(perf_samples(folder, depth=1), folder)
        timed(lapse_run(bench, "--rate", str(FAST_RATE)), command, folder)
        ours = lapse_costs(counted_report(bench, command[0], folder))
        timed(perf_record(FAST_RATE), command, folder)
        second = perf_costs(perf_samples(folder, depth=1), folder)
        ours.pop("(lapse)", None)
        own = distance(first, second)
        points = statistics.mean(distance(ours, theirs) for theirs in (first, second))
        what = f"distance from perf above its own, {workload.name}"
        detail = f"{points:.1f}; perf from itself {own:.1f}"
        yield ratio_row(what, points - own, " points", TARGETS[workload.name][1], detail)


def code_megabytes(binary: str) -> float:
    sections = output_of(["size", "-A", binary], Path())
    return int(re.findall(r"^\.text +(\d+)", sections, re.MULTILINE)[0]) / 1e6


def start(bench: Bench) -> Iterator[Row]:
    """The whole of `lapse run`, with its report, on a program that ends at once."""

    def seconds(profiler: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(
            [*profiler, *LARGE_PROGRAM],
            cwd=folder,
            env=environment(XDG_CACHE_HOME=folder),
            check=True,
            capture_output=True,
        )
        return time.perf_counter() - began

    added: dict[str, list[float]] = {"first": [], "second": []}
    for _ in range(START_TURNS):
        with tempfile.TemporaryDirectory() as folder:
            plain = min(seconds([]) for _ in range(2))
            for times in added.values():
                times.append(seconds(lapse_run(bench, "--calls", "all")) - plain)
                report = counted_report(bench, LARGE_BINARY, Path(folder))
    binaries = {zone["binary"] for zone in report["zones"] if (zone["binary"] or "")[:1] == "/"}
    sizes = [code_megabytes(binary) for binary in binaries]
    detail = f"{max(sizes):.0f} MB in {LARGE_BINARY}, {sum(sizes):.0f} MB in all"
    for (which, times), limit in zip(added.items(), (2, 0.3)):
        what = f"added to the {which} start of {LARGE_PROGRAM[0]}"
        yield ratio_row(what, statistics.median(times), " s", limit, detail)
