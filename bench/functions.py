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
# A peer that is many times slower gets a shorter run.
SHORTER = 8
WORKLOADS_OF_PEERS = WORKLOADS[:2]


def seconds_to_run(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    output_of(command, folder)
    return time.perf_counter() - start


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
        ratios, shown, gaps = [], [], []
        for _ in range(TURNS):
            seconds = seconds_to_run([bench.lapse, "run", "-o", "run.lapse", "--", *hooked], folder)
            plain_seconds = seconds_to_run(plain, folder)
            report = profilers.lapse_report(bench.lapse, "run.lapse", folder)
            ratios.append(seconds / plain_seconds)
            shown.append(sum(profilers.zone_costs(report).values()) / 1e9 / plain_seconds)
            gaps.append(plain_seconds * 1e9 / sum(profilers.zone_costs(report, "calls").values()))
        ratio, detail = statistics.median(ratios), f"a call every {statistics.median(gaps):.1f} ns"
        yield ratio_row(f"every function, {label}", ratio, "× plain", workload.slowdown, detail)
        yield ratio_row("  its functions' time", statistics.median(shown), "× plain", None)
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
        seconds = seconds_to_run(SAME_ADDRESSES + command, folder)
        ratio = seconds / seconds_to_run([plain, command[-1]], folder)
        yield Row(f"  {name}", f"{distance(costs(), truth):.2f} points  (at {ratio:.1f}× plain)")


def distance_row(what: str, points: list[float], limit: float | None, detail: str = "") -> Row:
    detail = f"worst {max(points):.1f}{detail}"
    return ratio_row(what, statistics.median(points), " points", limit, detail)


def distances(bench: Bench) -> Iterator[Row]:
    for workload, compiler, label, folder in each_build():
        plain, hooked = build(bench, workload, compiler, "plain-calls", "hooked-calls")
        rounds = str(2 * workload.rounds)
        truth, again = (profilers.perf([plain, rounds], folder) for _ in range(2))
        reports = (profilers.lapse(bench.lapse, [hooked, rounds], folder) for _ in range(PROFILES))
        points = [distance(profilers.zone_costs(report), truth) for report in reports]
        own = distance(again, truth)
        limit = None if workload.distance is None else round(own + workload.distance, 1)
        detail = f"; perf from itself {own:.1f}"
        yield distance_row(f"distance from perf, {label}", points, limit, detail)


def peers(bench: Bench) -> Iterator[Row]:
    for workload, compiler, label, folder in each_build():
        if workload not in WORKLOADS_OF_PEERS:
            continue
        plain, pg = build(bench, workload, compiler, "plain-calls", "pg-calls")
        truth = profilers.perf([plain, str(2 * workload.rounds)], folder)
        yield Row(f"other profilers' distance from perf, {label}", "")
        yield from peer_rows(bench, workload, plain, pg, truth, folder)
