"""Runs the benchmarks and prints one table. Usage: main.py BUILD_FOLDER [GROUP...]"""

import sys
from pathlib import Path

import allocating
import blocks
import callgrind
import comparing
import counting
import exactness
import functions
import packaged
import placed_zones
import recording
import sampling
import scale
import ticking
import tracing
import waiting
import watching
import web
import zoned_samples
from harness import Bench, Row

GROUPS = {
    "zones:empty": recording.zones,
    "zones:instructions": recording.instructions,
    "zones:real": placed_zones.real_program,
    "trace:zone": tracing.zone,
    "trace:long": tracing.long_run,
    "variety": recording.variety,
    "threads": recording.threads,
    "start": recording.start,
    "memory": recording.memory,
    "frames": watching.frames,
    "top": watching.top,
    "probes": blocks.probes,
    "functions": functions.slowdowns,
    "distance": functions.distances,
    "peers": functions.peers,
    "ticker": ticking.crowding,
    "callgrind": callgrind.reading,
    "gate": comparing.gate,
    "merge": comparing.merging,
    "scale": scale.reporting,
    "web": web.view,
    "sampling:start": sampling.start,
    "sampling:slowdown": sampling.slowdown,
    "sampling:interruptions": sampling.interruptions,
    "sampling:perf": sampling.beside_perf,
    "sampling:deep": sampling.deep_stack,
    "sampling:report": sampling.long_run,
    "sampling:memory": sampling.memory,
    "sampling:zones": zoned_samples.landing,
    "counting:packaged": packaged.behaviour,
    "counting:callgrind": exactness.beside_callgrind,
    "counting:slowdown": counting.slowdown,
    "counting:threads": counting.threads,
    "counting:perf": counting.fairness,
    "counting:start": counting.start,
    "waiting:planted": waiting.planted,
    "waiting:stacks": waiting.whole_stacks,
    "waiting:idle": waiting.idle_threads,
    "allocating:slowdown": allocating.slowdown,
    "allocating:heaptrack": allocating.agreement,
    "allocating:error": allocating.sampling_error,
}


def groups_named(name: str) -> list[str]:
    """A name stands for its parts too, which follow it after a colon."""
    return [group for group in GROUPS if name in (group, group.partition(":")[0])]


def print_row(row: Row) -> None:
    verdict = {None: "", True: "met", False: "MISSED"}[row.met]
    print(f"{row.what:58}{row.result:52}{row.target:14}{verdict}".rstrip(), flush=True)


def main(build: str, *names: str) -> int:
    for name in names:
        if not groups_named(name):
            print(f"bench: there is no group '{name}'; use {', '.join(GROUPS)}", file=sys.stderr)
            return 2
    print_row(Row("", "measured", "target"))
    for name in [group for name in names for group in groups_named(name)] or GROUPS:
        for row in GROUPS[name](Bench(Path(build).resolve())):
            print_row(row)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
