"""How the tick clock's error grows when its ticker has no core to itself."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import profilers
from functions import PROFILES, distance_row
from harness import Bench, Row
from profilers import SAME_ADDRESSES, distance, output_of
from workloads import WORKLOADS, build

CORES = sorted(os.sched_getaffinity(0))
# The launcher, and how many other programs spin.
CROWDS: dict[str, tuple[list[str], int]] = {
    "a core to spare": ([], 0),
    "every core busy": ([], len(CORES)),
    "pinned to one core": (["taskset", "-c", str(CORES[0])], 0),
}


@contextmanager
def spinning(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            spinner = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            stack.callback(spinner.kill)
        yield


def crowding(bench: Bench) -> Iterator[Row]:
    workload = WORKLOADS[0]
    plain, hooked = build(bench, workload, "clang", "plain-calls", "hooked-calls")
    run = SAME_ADDRESSES + [bench.lapse, "run", "--clock", "tick", "-o", "run.lapse", "--"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        truth = profilers.perf([plain, str(2 * workload.rounds)], folder)

        def last_costs() -> profilers.Costs:
            return profilers.zone_costs(profilers.lapse_report(bench.lapse, "run.lapse", folder))

        for crowd, (launcher, spinners) in CROWDS.items():
            codec, loop = [], []
            with spinning(spinners):
                for _ in range(PROFILES):
                    output_of(launcher + run + [hooked, str(2 * workload.rounds)], folder)
                    codec.append(distance(last_costs(), truth))
                    lines = output_of(launcher + run + [bench.program("napping")], folder)
                    own = {zone: float(ns) for zone, ns in map(str.split, lines.splitlines())}
                    loop.append(distance(last_costs(), own))
            yield distance_row(f"tick, {crowd}: codec against perf", codec, None)
            yield distance_row("  a loop that sleeps, against its own timing", loop, None)
