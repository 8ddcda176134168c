"""How right the waits are, against a program that times its own, and what idle threads cost."""

import functools
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from counting import lapse_run, spread
from harness import Bench, Row, environment, ratio_row
from profilers import lapse_report, output_of
from sampling import TURNS
from workloads import SOURCES

SOURCE = SOURCES.parents[1] / "tests/programs/waiting.cpp"
BUILDS = ("-O2", "-O0", "-O2 -fno-omit-frame-pointer")
BUILT = tempfile.TemporaryDirectory()


@functools.cache
def built(flags: str = "-O2") -> str:
    output = f"{BUILT.name}/waiting{BUILDS.index(flags)}"
    subprocess.run(["g++", *flags.split(), "-g", "-pthread", SOURCE, "-o", output], check=True)
    return output


def own_times(text: str) -> dict[str, int]:
    return {name: int(ns) for name, ns in map(str.split, text.splitlines())}


def totals(bench: Bench, event: str, folder: Path) -> dict[str, int]:
    report = lapse_report(bench.lapse, "run.lapse", folder, "--event", event)
    return {zone["name"]: zone["total"] for zone in report["zones"]}


def points_apart(ours: dict[str, int], own: dict[str, int], whole: int) -> float:
    return max(100 * abs(ours.get(name, 0) - ns) / whole for name, ns in own.items())


def planted(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        own = own_times(output_of([*lapse_run(bench), built(), "each-way", "200"], folder))
        points = points_apart(totals(bench, "wait", folder), own, sum(own.values()))
        yield ratio_row("five kinds of wait, from the program's own timing", points, " points", 5)
        for hold_us in 20_000, 2000, 200:
            command = [*lapse_run(bench), built(), "contend", "3000", str(hold_us)]
            own = own_times(output_of(command, folder))
            waited = own.pop("look_up")
            points = points_apart(totals(bench, "lock", folder), {"look_up": waited}, waited)
            what = f"a lock that is held for {hold_us / 1000:g} and {3 * hold_us / 1000:g} ms"
            yield ratio_row(f"{what}: its waiter", points, " points", 5)
            points = points_apart(totals(bench, "held", folder), own, waited)
            yield ratio_row(f"{what}: its holders", points, " points", 5)


def whole_stacks(bench: Bench) -> Iterator[Row]:
    for flags in BUILDS:
        shares = []
        for scenario in "each-way 100", "contend 1000 2000", "keep-out 300":
            with tempfile.TemporaryDirectory() as folder:
                output_of([*lapse_run(bench), built(flags), *scenario.split()], Path(folder))
                report = lapse_report(bench.lapse, "run.lapse", Path(folder), "--event", "wait")
            cut = [
                z["total"] for z in report["zones"] if z["name"] in ("(truncated)", "(unsampled)")
            ]
            shares.append(100 - 100 * sum(cut) / sum(zone["self"] for zone in report["zones"]))
        what = f"waits with a whole stack, {flags}"
        yield Row(
            what, f"{min(shares):.1f}%  (the least of three programs)", "95%", min(shares) >= 95
        )


def cpu_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def work_among_idle(profiler: list[str], threads: int, folder: str) -> tuple[float, float]:
    """The seconds that the work took, and the part of a core that the first process used."""
    command = [*profiler, built(), "idle", str(threads), "3000000000"]
    with subprocess.Popen(
        command, cwd=folder, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout
        process.stdout.readline()
        used, began = cpu_seconds(process.pid), time.perf_counter()
        seconds = int(process.stdout.readline().split()[1]) / 1e9
        share = (cpu_seconds(process.pid) - used) / (time.perf_counter() - began) if profiler else 0
        return seconds, share


def idle_threads(bench: Bench) -> Iterator[Row]:
    ratios, shares = [], []
    with tempfile.TemporaryDirectory() as folder:
        for turn in range(TURNS):
            runs = {
                threads: work_among_idle(lapse_run(bench), threads, folder)
                for threads in (0, 1000)[:: 1 if turn % 2 else -1]
            }
            ratios.append(runs[1000][0] / runs[0][0])
            shares.append(100 * runs[1000][1])
    what = "work beside 1,000 idle threads, to work alone"
    yield ratio_row(what, statistics.median(ratios), "×", 1.02, spread(ratios))
    yield ratio_row("lapse's part of a core meanwhile", statistics.median(shares), "%", 10)
