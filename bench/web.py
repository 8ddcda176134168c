"""The web view on a large profile and a trace: the first picture, and how smoothly it moves."""

import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Bench, Row, environment, ratio_row

WEB = Path(__file__).resolve().parents[1] / "web"
# Two refreshes of a 60 Hz screen.
SMOOTH_MS = 34
TRACED_CALLS = 100_000_000
CALLS_IN_A_SECOND = 5_000_000


def picture_row(title: str, waits_ms: list[float], target: float) -> Row:
    return ratio_row(title, statistics.median(waits_ms) / 1000, " s", target)


def motion_row(title: str, gaps_ms: list[float]) -> Row:
    slowest = statistics.quantiles(gaps_ms, n=20)[-1]
    detail = f"median {statistics.median(gaps_ms):.1f} ms"
    return ratio_row(f"{title}: p95 of frames", slowest, " ms", SMOOTH_MS, detail)


def trace_rows(found: dict[str, Any], size: int) -> Iterator[Row]:
    yield Row("web view of a trace with", f"{TRACED_CALLS:,} calls in {size / 1e6:.0f} MB")
    yield picture_row("  first picture of the trace", found["first"]["trace"], 3)
    yield motion_row("  pan and zoom over the trace", found["gaps"]["trace"])
    waits = found["windows"]
    yield Row(
        "  wait for finer calls",
        f"median {statistics.median(waits):.0f} ms, at most {max(waits):.0f} ms",
    )
    memory = found["memory"]
    detail = f"server {memory['server']:.0f} MB, page {memory['page']:.0f} MB"
    yield ratio_row("  memory at its peak", sum(memory.values()), " MB", 500, detail)
    yield Row("  search for its last label", f"{found['search'] / 1000:.1f} s")


def view(bench: Bench) -> Iterator[Row]:
    if not (bench.build / "web" / "page.c").exists():
        yield Row("web view", "skipped: it was not built")
        return
    tools = bench.build / "web-tools"
    shutil.copytree(WEB, tools, dirs_exist_ok=True)
    subprocess.run(["npm", "ci", "--prefer-offline", "--silent"], cwd=tools, check=True)
    with tempfile.TemporaryDirectory() as folder:
        profile, page = f"{folder}/large.lapse", f"{folder}/large.html"
        trace = f"{folder}/trace.lapse"
        requests = [bench.program("requests"), str(TRACED_CALLS), str(CALLS_IN_A_SECOND)]
        for command in (
            ["run", "--trace", "-o", trace, "--", *requests],
            ["run", "-o", profile, "--", bench.program("web")],
            ["export", profile, "--format", "html", "-o", page],
        ):
            variables = environment(LAPSE_MEMORY="256M", LAPSE_TIMELINE="32M")
            subprocess.run([bench.lapse, *command], env=variables, check=True, capture_output=True)
        found = json.loads(
            subprocess.check_output(
                ["node", "tests/measure.js", bench.lapse, profile, page, trace], cwd=tools
            )
        )
        size = f"{Path(page).stat().st_size / 1e6:.1f} MB as one file"
        traced_size = Path(trace).stat().st_size
    yield Row("web view of a profile with", f"{found['paths']} call paths; {size}")
    for what, waits in found["first"].items():
        if what != "trace":
            yield picture_row(f"  first picture, {what}", waits, 2)
    for what, gaps in found["gaps"].items():
        if what != "trace":
            yield motion_row(f"  pan and zoom, {what}", gaps)
    yield from trace_rows(found, traced_size)
