"""How often the gate of `lapse diff` errs on this machine, and how `lapse merge` scales."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, environment, ratio_row
from scale import MOST_GROWTH, MOST_SECONDS, cost_of

COMPARISONS, RUNS, GATE_PERCENT, SLOWDOWN_PERCENT = 20, 10, 5, 15
FEW, MANY = 1_000, 10_000


def failing_zones(bench: Bench, extra_percent: int, turns: int) -> str:
    """The sides take so many turns to make their runs."""
    with tempfile.TemporaryDirectory() as folder:
        sides = {f"{folder}/before": 0, f"{folder}/after": extra_percent}
        for side, extra in list(sides.items()) * turns:
            run = [bench.lapse, "run", "--repeat", str(RUNS // turns), "-o", side, "--"]
            run += [bench.program("stages"), str(extra)]
            subprocess.run(run, env=environment(), check=True, capture_output=True)
        diff = [bench.lapse, "diff", *sides, "--fail-above", str(GATE_PERCENT)]
        done = subprocess.run(diff, capture_output=True, text=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return done.stderr


def gate(bench: Bench) -> Iterator[Row]:
    for what, turns in (("one side after the other", 1), ("the sides in turn", RUNS)):
        alarms = catches = 0
        for _ in range(COMPARISONS):
            alarms += failing_zones(bench, 0, turns) != ""
            catches += "'hash'" in failing_zones(bench, SLOWDOWN_PERCENT, turns)
        yield Row(f"gate, {what}: false alarms", f"{alarms} of {COMPARISONS}", "1", alarms <= 1)
        what = f"  catches of a {SLOWDOWN_PERCENT}% slowdown in one zone"
        yield Row(what, f"{catches} of {COMPARISONS}", "18", catches >= 18)


def merging(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        jobs = [Path(folder) / str(count) for count in (FEW, MANY)]
        for job in jobs:
            job.mkdir()
            subprocess.run([bench.program("job"), job.name], cwd=job, env=environment(), check=True)
        merges = [[bench.lapse, "merge", "-o", f"{job}.lapse", str(job)] for job in jobs]
        rounds = [[cost_of(merge) for merge in merges] for _ in range(3)]
        megabytes = Path(f"{jobs[0]}.lapse").stat().st_size / 2**20
    few, many = (statistics.median(costs[i].seconds for costs in rounds) for i in (0, 1))
    small, large = (cost.kilobytes / 1024 for cost in rounds[0])
    what = f"merging {FEW:,} profiles of 1,000 paths"
    yield Row(what, f"{few:.2f} s  ({megabytes:.0f} MB)", f"{MOST_SECONDS} s", few < MOST_SECONDS)
    yield ratio_row(f"  {MANY:,} profiles: time", many / few, "×", MOST_GROWTH, f"{many:.1f} s")
    detail = f"{large:.1f} MB, {small:.1f} MB"
    yield ratio_row(f"  {MANY:,} profiles: memory", large / small, "×", None, detail)
