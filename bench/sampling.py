"""The sampler beside `perf record --call-graph dwarf`, with perf_event_open allowed and denied.

SAMPLING_PROGRAMS picks programs by a part of their names, such as "xz,codec". SAMPLING_SCALE
shortens every run, to try the benchmark out.
"""

import functools
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import samplers
from harness import Bench, Row, environment, ratio_row
from profilers import distance, lapse_report, output_of
from samplers import Sample, lapse_costs, perf_costs, perf_record, timed
from workloads import SOURCES, WORKLOADS, Workload, build_one

SCALE = float(os.environ.get("SAMPLING_SCALE", 1))
PYTHON = "/usr/bin/python3"
SCRIPT = """import json, re, sys
for _ in range(int(sys.argv[1])):
    text = json.dumps([{"id": i, "name": f"item {i * i}"} for i in range(10000)])
    sorted(re.findall(r"\\d+", text)), sum(item["id"] % 7 for item in json.loads(text))
"""
DEEP = Workload("300 KB stack", (SOURCES / "deep.c",), 100, None, None)
SPINNER = Workload("spinner", (SOURCES / "interrupted.c",), 0, None, None)
DENIER = Workload("", (SOURCES.parents[1] / "tests/programs/deny_perf.c",), 0, None, None)
WAYS = ("events", "signal")
USUAL_RATE, FAST_RATE, HIGHEST_RATE = 1000, 4000, 20000
TURNS, PERF_TURNS = 9, 2


@dataclass
class Program:
    name: str
    with_rounds: Callable[[int], list[str]]
    rounds: int  # for about a second

    @functools.cached_property
    def round_seconds(self) -> float:
        rounds = max(1, self.rounds // 3)
        with tempfile.TemporaryDirectory() as folder:
            return timed([], self.with_rounds(rounds), Path(folder)).seconds / rounds

    def lasting(self, seconds: float) -> list[str]:
        return self.with_rounds(max(1, round(SCALE * seconds / self.round_seconds)))


@functools.cache
def built(bench: Bench, workload: Workload) -> Program:
    path = build_one(bench, workload, "gcc", "plain")
    return Program(workload.name, lambda rounds: [path, str(rounds)], workload.rounds)


def each_program(bench: Bench) -> Iterator[tuple[Program, Path]]:
    wanted = re.compile(os.environ.get("SAMPLING_PROGRAMS", "").replace(",", "|"))
    workloads = [workload for workload in WORKLOADS[:3] if wanted.search(workload.name)]
    with ThreadPoolExecutor(2) as pool:
        programs = list(pool.map(lambda workload: built(bench, workload), workloads))
    programs += [
        Program("xz", lambda rounds: ["xz", "-6", "-T1", "-c", *rounds * [str(data)]], 9),
        Program("python3", lambda rounds: [PYTHON, "-c", SCRIPT, str(rounds)], 30),
    ]
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data"
        data.write_bytes(Path(PYTHON).read_bytes()[1_000_000:1_300_000])
        yield from ((each, Path(folder)) for each in programs if wanted.search(each.name))


def lapse_run(bench: Bench, way: str, rate: int | None) -> list[str]:
    """Counting has benchmarks of its own."""
    denier = built(bench, DENIER).with_rounds(0)[:1] if way == "signal" else []
    options = ["--rate", str(rate)] if rate else []
    return [*denier, bench.lapse, "run", "--calls", "none", *options, "-o", "run.lapse", "--"]


def last_report(bench: Bench, way: str, folder: Path) -> Any:
    report = lapse_report(bench.lapse, "run.lapse", folder)
    by_signal = any(warning["code"] == "sampled-by-signal" for warning in report["warnings"])
    if by_signal != (way == "signal"):
        raise RuntimeError(f"the run was not sampled by {way}; see `lapse doctor`")
    return report


def start(bench: Bench) -> Iterator[Row]:
    def milliseconds(profiler: list[str], turns: int) -> float:
        times = []
        for _ in range(turns):
            began = time.perf_counter()
            output_of([*profiler, "true"], Path(folder))
            times.append(1000 * (time.perf_counter() - began))
        return statistics.median(times)

    with tempfile.TemporaryDirectory() as folder:
        plain = milliseconds([], 3 * TURNS)
        perf = f"perf {milliseconds(perf_record(USUAL_RATE), PERF_TURNS) - plain:.0f} ms"
        for way in WAYS:
            added = milliseconds(lapse_run(bench, way, None), 3 * TURNS) - plain
            yield ratio_row(f"added to a program that exits at once, {way}", added, " ms", 50, perf)


def slowdown(bench: Bench) -> Iterator[Row]:
    for program, folder in each_program(bench):
        command = program.lasting(0.7)
        ratios: dict[str, list[float]] = {name: [] for name in (*WAYS, "perf")}
        for turn in range(TURNS):
            profilers = {way: lapse_run(bench, way, USUAL_RATE) for way in WAYS}
            profilers |= {"perf": perf_record(USUAL_RATE)} if turn < PERF_TURNS else {}
            # The plain run lies between the two ways, which swap places in every turn.
            order = [WAYS[turn % 2], "plain", WAYS[1 - turn % 2], *list(profilers)[len(WAYS) :]]
            times = {name: timed(profilers.get(name, []), command, folder) for name in order}
            for name in profilers:
                ratios[name].append(times[name].seconds / times["plain"].seconds)
        for way in WAYS:
            detail = f"{min(ratios[way]):.2f} to {max(ratios[way]):.2f}"
            detail += f"; perf {statistics.median(ratios['perf']):.2f}×"
            what = f"slowdown, {program.name}, {way}"
            yield ratio_row(what, statistics.median(ratios[way]), "×", 1.03, detail)


def interruptions(bench: Bench) -> Iterator[Row]:
    """Far steadier than a run's length, but blind to what sampling does to the caches."""
    command = built(bench, SPINNER).with_rounds(0)[:1]
    profilers: dict[str, list[str]] = {"plain": [], "perf": perf_record(USUAL_RATE)}
    profilers |= {way: lapse_run(bench, way, USUAL_RATE) for way in WAYS}
    shares: dict[str, list[float]] = {name: [] for name in profilers}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(TURNS):
            for name, profiler in profilers.items():
                shares[name].append(float(output_of([*profiler, *command], Path(folder))))
    left = {name: 1 - statistics.median(lost) for name, lost in shares.items()}
    for way in WAYS:
        detail = f"perf {left['plain'] / left['perf']:.3f}×"
        what = f"slowdown by interruptions alone, {way}"
        yield ratio_row(what, left["plain"] / left[way], "×", 1.03, detail)


def whole_stacks_row(what: str, report: Any, perf: list[Sample], least: float) -> Row:
    ours = 100 * samplers.lapse_whole_share(report)
    theirs = 100 * statistics.mean(sample.is_whole for sample in perf)
    return Row(what, f"{ours:.2f}%  (perf {theirs:.2f}%)", f"{least:g}%", ours >= least)


def distance_row(report: Any, perf_runs: list[list[Sample]], folder: Path) -> Row:
    """perf's runs are thinned out to as many samples as lapse took."""
    step = max(1, round(len(perf_runs[0]) / report["samples"]))
    first, second = (perf_costs(samples[::step], folder) for samples in perf_runs)
    own, ours = distance(first, second), lapse_costs(report)
    points = statistics.mean(distance(ours, theirs) for theirs in (first, second))
    limit = round(own + 2, 1)
    return ratio_row(
        "  distance from perf", points, " points", limit, f"perf from itself {own:.1f}"
    )


def beside_perf(bench: Bench) -> Iterator[Row]:
    """At four times the usual rate, 2.5 s give the samples of a 10 s run."""
    for program, folder in each_program(bench):
        command = program.lasting(2.5)
        perf_seconds = timed(perf_record(FAST_RATE), command, folder).seconds_after
        perf_seconds += samplers.perf_report_seconds(folder)
        perf_bytes = (folder / "perf.data").stat().st_size
        perf_runs = [samplers.perf_samples(folder)]
        timed(perf_record(FAST_RATE), command, folder)
        perf_runs.append(samplers.perf_samples(folder, depth=1))
        for way in WAYS:
            times = timed(lapse_run(bench, way, FAST_RATE), command, folder)
            report = last_report(bench, way, folder)
            counts = f"{report['samples']:,} samples; perf {len(perf_runs[0]):,}"
            yield Row(f"{program.name}, {way}", counts)
            # The kernel's tick gives far fewer samples, so its file and time have no peer here.
            if way == "events":
                limit, detail = round(min(0.3, perf_seconds / 10), 2), f"perf {perf_seconds:.2f} s"
                yield ratio_row("  end to report", times.seconds_after, " s", limit, detail)
                size = (folder / "run.lapse").stat().st_size
                detail = f"{size / 1024:.0f} KB; perf {perf_bytes / 2**20:.0f} MB"
                yield ratio_row("  saved file", 100 * size / perf_bytes, "% of perf's", 5, detail)
            yield distance_row(report, perf_runs, folder)
            yield whole_stacks_row("  whole stacks", report, perf_runs[0], 99.5)
            error = 100 * abs(sum(lapse_costs(report).values()) / 1e9 / times.user_seconds - 1)
            yield ratio_row("  user time, off the kernel's by", error, "%", 3)


def deep_stack(bench: Bench) -> Iterator[Row]:
    command = built(bench, DEEP).lasting(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(perf_record(USUAL_RATE), command, folder)
        perf = samplers.perf_samples(folder)
        for way in WAYS:
            timed(lapse_run(bench, way, USUAL_RATE), command, folder)
            report = last_report(bench, way, folder)
            yield whole_stacks_row(f"whole stacks, {DEEP.name}, {way}", report, perf, 95)


def long_run(bench: Bench) -> Iterator[Row]:
    """With lapse's defaults, on the workload that has the most call paths."""
    command = built(bench, WORKLOADS[1]).lasting(10)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for way in WAYS:
            times = timed(lapse_run(bench, way, None), command, folder)
            size = (folder / "run.lapse").stat().st_size / 1024
            detail = f"{last_report(bench, way, folder)['samples']:,} samples; {size:.0f} KB"
            what = f"end of a {times.seconds:.0f} s run to report, {WORKLOADS[1].name}, {way}"
            yield ratio_row(what, times.seconds_after, " s", 0.3, detail)


def most_private_kilobytes(command: list[str], folder: Path) -> int:
    """Rings and mapped binaries have a fixed size, and would hide growth."""
    most = 0
    with subprocess.Popen(
        command, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            most = max([most, *map(int, re.findall(r"RssAnon:\s+(\d+)", status))])
            time.sleep(0.005)
    if process.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {process.returncode}")
    return most


def memory(bench: Bench) -> Iterator[Row]:
    """At twenty times the usual rate, three minutes give the samples of an hour."""
    program = built(bench, WORKLOADS[1])
    kilobytes, details = [], []
    with tempfile.TemporaryDirectory() as name:
        for minutes in (6, 60):
            command = program.lasting(60 * minutes * USUAL_RATE / HIGHEST_RATE)
            run = lapse_run(bench, "events", HIGHEST_RATE) + command
            kilobytes.append(most_private_kilobytes(run, Path(name)))
            samples = last_report(bench, "events", Path(name))["samples"]
            details.append(f"{kilobytes[-1] / 1024:.1f} MB at {samples:,}")
    what = f"memory, an hour's samples to 6 minutes', {program.name}"
    yield ratio_row(what, kilobytes[1] / kilobytes[0], "×", 1.5, "; ".join(details))
