"""The web view on a large profile: the wait for the first picture, and how smoothly it moves."""

import json
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, environment, ratio_row

WEB = Path(__file__).resolve().parents[1] / "web"
# Two refreshes of a 60 Hz screen.
SMOOTH_MS = 34


def view(bench: Bench) -> Iterator[Row]:
    if not (bench.build / "web" / "page.c").exists():
        yield Row("web view", "skipped: it was not built")
        return
    tools = bench.build / "web-tools"
    shutil.copytree(WEB, tools, dirs_exist_ok=True)
    subprocess.run(["npm", "ci", "--prefer-offline", "--silent"], cwd=tools, check=True)
    with tempfile.TemporaryDirectory() as folder:
        profile, page = f"{folder}/large.lapse", f"{folder}/large.html"
        for command in (
            ["run", "-o", profile, "--", bench.program("web")],
            ["export", profile, "--format", "html", "-o", page],
        ):
            variables = environment(LAPSE_MEMORY="256M", LAPSE_TIMELINE="32M")
            subprocess.run([bench.lapse, *command], env=variables, check=True, capture_output=True)
        found = json.loads(
            subprocess.check_output(
                ["node", "tests/measure.js", bench.lapse, profile, page], cwd=tools
            )
        )
        size = f"{Path(page).stat().st_size / 1e6:.1f} MB as one file"
    yield Row("web view of a profile with", f"{found['paths']} call paths; {size}")
    for what, waits in found["first"].items():
        yield ratio_row(f"  first picture, {what}", statistics.median(waits) / 1000, " s", 2)
    for what, gaps in found["gaps"].items():
        slowest = statistics.quantiles(gaps, n=20)[-1]
        detail = f"median {statistics.median(gaps):.1f} ms"
        yield ratio_row(f"  pan and zoom, {what}: p95 of frames", slowest, " ms", SMOOTH_MS, detail)
