"""How a report's time and memory grow from 100,000 call paths to 1,000,000."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Row, environment, ratio_row

FEW, MANY = 100_000, 1_000_000
ROUNDS = 7
MOST_GROWTH = 12
MOST_SECONDS = 2
REPORTS: dict[str, list[str]] = {
    "flat": [],
    "tree": ["--view", "tree"],
    "tree as CSV": ["--view", "tree", "--format", "csv"],
    "flat as JSON": ["--format", "json"],
}


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    kilobytes: int


def cost_of(command: list[str]) -> Cost:
    """GNU time measures the memory: a child of Python would inherit its peak."""
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *command],
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    seconds, after = time.perf_counter() - start, os.times()
    return Cost(seconds, sum(after[2:4]) - sum(before[2:4]), int(done.stderr.split()[-1]))


def growth(what: str, rounds: list[list[Cost]]) -> Iterator[Row]:
    few, many = (statistics.median(costs[i].seconds for costs in rounds) for i in (0, 1))
    cpu = statistics.median(costs[1].cpu_seconds for costs in rounds)
    small, large = (cost.kilobytes / 1024 for cost in rounds[0])
    result = f"{many:.2f} s  ({cpu:.2f} s of CPU)"
    yield Row(f"report on {MANY:,} paths, {what}", result, f"{MOST_SECONDS} s", many < MOST_SECONDS)
    against = f"against {FEW:,} paths"
    yield ratio_row(f"  time, {against}", many / few, "×", MOST_GROWTH, f"{few:.3f} s")
    detail = f"{large:.0f} MB, {small:.0f} MB"
    yield ratio_row(f"  memory, {against}", large / small, "×", MOST_GROWTH, detail)


def reporting(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder) / f"{paths}.lapse") for paths in (FEW, MANY)]
        for paths, file in zip((FEW, MANY), files):
            record = [bench.program("paths"), str(paths), file]
            subprocess.run(record, env=environment(LAPSE_MEMORY="256M"), check=True)
        for what, options in REPORTS.items():
            rounds = [
                [cost_of([bench.lapse, "report", file, *options]) for file in files]
                for _ in range(ROUNDS)
            ]
            yield from growth(what, rounds)
