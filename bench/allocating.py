"""What --memory costs, and how right it is, beside heaptrack."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from counting import lapse_run, spread
from harness import Bench, Row, ratio_row
from profilers import lapse_report, output_of
from samplers import timed
from sampling import TURNS, built
from workloads import SOURCES, WORKLOADS, Workload

NAMES = ("Duktape", "C++ parser")
MIXED = Workload("mixed blocks", (SOURCES / "mixed_blocks.c",), 1000, None, None)
HEAPTRACK = ["heaptrack", "-o", "heaptrack"]
TIME_ALONE = ["bash", "-c", 'TIMEFORMAT=%3R; { time "$@" >/dev/null 2>&1; } 2>&1', "bash"]
# heaptrack counts the buffer of stdout as a leak, and lapse does not.
STDOUT_BUFFER = "_IO_file_doallocate"


def each_workload() -> Iterator[tuple[Workload, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        yield from ((one, Path(folder)) for one in WORKLOADS if one.name in NAMES)


def whole_seconds(profiler: list[str], command: list[str], folder: Path) -> float:
    """heaptrack follows no child, so these times take in each profiler's start and end."""
    return float(output_of([*TIME_ALONE, *profiler, *command], folder))


def slowdown(bench: Bench) -> Iterator[Row]:
    profilers: dict[str, list[str]] = {
        "plain": [],
        "without": lapse_run(bench),
        "sampled": lapse_run(bench, "--memory"),
        "all": lapse_run(bench, "--memory=all"),
        "heaptrack": HEAPTRACK,
    }
    for workload, folder in each_workload():
        command = built(bench, workload).lasting(1.5)
        turns: list[dict[str, float]] = []
        for turn in range(TURNS):
            names = list(profilers)[:: 1 if turn % 2 else -1]
            turns.append({name: whole_seconds(profilers[name], command, folder) for name in names})

        def row(what: str, top: str, bottom: str, limit: float) -> Row:
            ratios = [seconds[top] / seconds[bottom] for seconds in turns]
            to_plain = (statistics.median(s[n] / s["plain"] for s in turns) for n in (top, bottom))
            detail = "{}; {:.2f}× and {:.2f}× plain".format(spread(ratios), *to_plain)
            what = f"{what}, {workload.name}"
            return ratio_row(what, statistics.median(ratios), "×", limit, detail)

        yield row("--memory to the same run without it", "sampled", "without", 1.15)
        yield row("--memory to heaptrack", "sampled", "heaptrack", 0.5)
        yield row("--memory=all to heaptrack", "all", "heaptrack", 1)


def heaptrack_figures(folder: Path) -> dict[str, int]:
    (record,) = folder.glob("heaptrack.*")
    read = ["heaptrack_print", "--disable-builtin-suppressions", "-f", str(record)]
    output_of([*read, "-H", "sizes"], folder)
    sizes = [tuple(map(int, line.split())) for line in (folder / "sizes").open()]
    figures = {
        "allocations": sum(count for _, count in sizes),
        "allocated": sum(size * count for size, count in sizes),
    }
    for name in "peak", "leaked":
        output_of([*read, "--flamegraph-cost-type", name, "-F", "stacks"], folder)
        stacks = (folder / "stacks").read_text().splitlines()
        kept = [line for line in stacks if name == "peak" or STDOUT_BUFFER not in line]
        figures[name] = sum(int(line.split()[-1]) for line in kept)
    return figures


def agreement(bench: Bench) -> Iterator[Row]:
    """heaptrack brings libstdc++ into a C program, so lapse's run gets it too."""
    for workload, folder in each_workload():
        command = built(bench, workload).lasting(0.3)
        output_of([*HEAPTRACK, *command], folder)
        preload = ["env", "LD_PRELOAD=libstdc++.so.6"]
        output_of([*preload, *lapse_run(bench, "--memory=all"), *command], folder)
        ours = lapse_report(bench.lapse, "run.lapse", folder)["memory"]
        for name, theirs in heaptrack_figures(folder).items():
            what = f"{name} beside heaptrack's, {workload.name}"
            yield Row(what, f"{ours[name]:,} and {theirs:,}", "the same", ours[name] == theirs)


def sampling_error(bench: Bench) -> Iterator[Row]:
    truths = {"allocated": ("large_and_rare", 40_000), "allocations": ("small_and_frequent", 1000)}
    for rounds in 10, 3000:
        errors: dict[str, list[float]] = {name: [] for name in truths}
        with tempfile.TemporaryDirectory() as folder:
            for _ in range(TURNS):
                command = built(bench, MIXED).with_rounds(rounds)
                timed(lapse_run(bench, "--memory"), command, Path(folder))
                for name, (function, each) in truths.items():
                    report = lapse_report(bench.lapse, "run.lapse", Path(folder), "--event", name)
                    (found,) = (
                        zone["self"] for zone in report["zones"] if zone["name"] == function
                    )
                    errors[name].append(100 * abs(found / (each * rounds) - 1))
        for name, found in errors.items():
            what = f"error in a tenth of {name}, {rounds * 10_000:,} blocks"
            yield ratio_row(what, max(found), "%", 10, f"the worst of {TURNS} runs")
