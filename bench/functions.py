"""Every function as a zone: the slowdown, and the distance from perf, beside other profilers."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import profilers
from harness import Bench, Row, ratio_row
from profilers import SAME_ADDRESSES, Costs, distance, output_of
from workloads import COMPILERS, WORKLOADS, Workload, build

TURNS = 9
PROFILES = 5
CORRECTED_MARGIN = 5
# A peer that is many times slower gets a shorter run.
SHORTER = 8


def seconds_to_run(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    output_of(command, folder)
    return time.perf_counter() - start


def slowdown(command: list[str], plain: list[str], folder: Path, turns: int) -> float:
    return statistics.median(
        seconds_to_run(command, folder) / seconds_to_run(plain, folder) for _ in range(turns)
    )


def each_build() -> Iterator[tuple[Workload, str, str, Path]]:
    for workload in WORKLOADS:
        for compiler in COMPILERS:
            with tempfile.TemporaryDirectory() as folder:
                yield workload, compiler, f"{workload.name}, {compiler}", Path(folder)


def slowdowns(bench: Bench) -> Iterator[Row]:
    for workload, compiler, label, folder in each_build():
        plain, hooked = (
            [program, str(workload.rounds)]
            for program in build(bench, workload, compiler, "plain", "hooked")
        )
        ratio = slowdown(
            [bench.lapse, "run", "-o", "run.lapse", "--", *hooked], plain, folder, TURNS
        )
        calls = sum(
            profilers.zone_costs(
                profilers.lapse_report(bench.lapse, "run.lapse", folder), "calls"
            ).values()
        )
        detail = f"a call every {seconds_to_run(plain, folder) * 1e9 / calls:.1f} ns"
        yield ratio_row(f"every function, {label}", ratio, "× plain", workload.slowdown, detail)
        if workload.name == "Duktape":
            yield ratio_row(
                "  its saved profile", (folder / "run.lapse").stat().st_size / 1e6, " MB", 1
            )


def peer_rows(
    bench: Bench, workload: Workload, plain: str, pg: str, truth: Costs, folder: Path
) -> Iterator[Row]:
    short = str(workload.rounds // SHORTER)
    peers: list[tuple[str, list[str], Callable[[], Costs]]] = [
        ("gprof", [pg, str(workload.rounds)], lambda: profilers.gprof_costs(pg, folder)),
        (
            "uftrace",
            profilers.uftrace_command([pg, short], workload.has_longjmp),
            lambda: profilers.uftrace_costs(folder),
        ),
        (
            "callgrind",
            profilers.callgrind_command([plain, short]),
            lambda: profilers.callgrind_costs(bench.lapse, plain, folder),
        ),
    ]
    for name, command, costs in peers:
        ratio = slowdown(SAME_ADDRESSES + command, [plain, command[-1]], folder, 1)
        yield Row(f"  {name}", f"{distance(costs(), truth):.2f} points  (at {ratio:.1f}× plain)")


def distance_row(what: str, points: list[float], limit: float | None, detail: str = "") -> Row:
    detail = f"worst {max(points):.1f}{detail}"
    return ratio_row(what, statistics.median(points), " points", limit, detail)


def distances(bench: Bench) -> Iterator[Row]:
    for workload, compiler, label, folder in each_build():
        plain, hooked = build(bench, workload, compiler, "plain-calls", "hooked-calls")
        rounds = str(2 * workload.rounds)
        truth, again = (profilers.perf([plain, rounds], folder) for _ in range(2))
        raw, corrected = [], []
        for _ in range(PROFILES):
            report = profilers.lapse(bench.lapse, [hooked, rounds], folder)
            raw.append(distance(profilers.zone_costs(report), truth))
            report = profilers.lapse_report(bench.lapse, "run.lapse", folder, "--corrected")
            corrected.append(distance(profilers.zone_costs(report), truth))
        own = distance(again, truth)
        yield distance_row(f"distance from perf, {label}", raw, workload.distance)
        detail = f"; perf from itself {own:.1f}"
        yield distance_row("  corrected", corrected, round(own + CORRECTED_MARGIN, 1), detail)


def peers(bench: Bench) -> Iterator[Row]:
    for workload, compiler, label, folder in each_build():
        if workload.distance is None:
            continue
        plain, pg = build(bench, workload, compiler, "plain-calls", "pg-calls")
        truth = profilers.perf([plain, str(2 * workload.rounds)], folder)
        yield Row(f"other profilers' distance from perf, {label}", "")
        yield from peer_rows(bench, workload, plain, pg, truth, folder)
