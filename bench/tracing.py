"""What `lapse run --trace` costs: for a zone, in lost calls, on disk, and to read."""

import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, environment, milliseconds_to_run, numbers_from, ratio_row
from recording import TURNS, Case

CALLS_IN_A_SECOND = 5_000_000
MANY_CALLS = 100_000_000
# A thread's first million calls take new pages for its ring.
ROUNDS_OF_GROWTH = 10


def record_requests(bench: Bench, trace: Path, calls: int) -> tuple[float, int]:
    """Traces the server at its steady rate. Returns the rate that it had, and the calls lost."""
    command = [bench.program("requests"), str(calls), str(CALLS_IN_A_SECOND)]
    done = subprocess.run(
        [bench.lapse, "run", "--trace", "-o", str(trace), "--", *command],
        env=environment(),
        check=True,
        capture_output=True,
        text=True,
    )
    lost = re.search(r"lost ([\d,]+) calls", done.stderr)
    return float(done.stdout), int(lost[1].replace(",", "")) if lost else 0


def zone(bench: Bench) -> Iterator[Row]:
    program = bench.program("zones_static")
    with tempfile.TemporaryDirectory() as folder:
        launcher = [bench.lapse, "run", "-o", f"{folder}/run.lapse"]
        timeline = Case("empty zone, --timeline", launcher + ["--timeline", "--", program])
        traced = Case("empty zone, --trace", launcher + ["--trace", "--", program])
        growing = Case("empty zone, --trace, while the ring grows", traced.command)
        for _ in range(TURNS):
            timeline.rounds += numbers_from(timeline.command)[ROUNDS_OF_GROWTH:]
            rounds = numbers_from(traced.command)
            growing.rounds += rounds[:ROUNDS_OF_GROWTH]
            traced.rounds += rounds[ROUNDS_OF_GROWTH:]
    traced.limit = round(timeline.ratio() + 0.1, 2)
    fastest = min(times[2] for case in (timeline, traced) for times in case.rounds)
    yield from (case.row(fastest) for case in (timeline, traced, growing))


def long_run(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "run.lapse"
        rate, lost = record_requests(bench, trace, MANY_CALLS)
        yield Row(
            "calls lost of 100 million, at 5 million a second",
            f"{lost:,}  (it made {rate / 1e6:.2f} million a second)",
            "0",
            lost == 0 and rate > 0.98 * CALLS_IN_A_SECOND,
        )
        size = trace.stat().st_size
        yield ratio_row(
            "a traced call on disk", size / (MANY_CALLS - lost), " bytes", 6, f"{size / 1e6:.0f} MB"
        )
        report = [bench.lapse, "report", str(trace), "--view", "slow"]
        took = statistics.median(milliseconds_to_run(report) for _ in range(5))
        found = json.loads(subprocess.check_output(report + ["--format", "json"]))["slow_calls"]
        is_found = MANY_CALLS // 20 in [call["value"] for call in found]
        yield Row(
            "its slowest requests, with their ids",
            f"{took:.0f} ms  (the planted one is {'among them' if is_found else 'missing'})",
        )
