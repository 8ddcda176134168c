"""Runs packaged programs under `--calls all`, which must count them and change nothing.

COUNTING_PROGRAMS picks programs by a part of their names, such as "git,openssl".
"""

import difflib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from harness import Bench, Row, environment
from packaged_programs import JOBS, SCRIPTS, Job
from profilers import lapse_report
from workloads import SOURCES, is_wanted

LEAST_KNOWN_PERCENT = 90
MOST_SECONDS = 300
# Tests of ssl listen on ports. In a namespace, nothing reaches them and they reach nothing.
OFFLINE = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
OFFLINE += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@dataclass
class Outcome:
    status: int
    lines: list[str]


def outcome_of(profiler: list[str], job: Job, folder: Path) -> Outcome:
    """Both runs start in an empty folder of the same name, since a path may show in the output."""
    place = folder / "job"
    shutil.rmtree(place, ignore_errors=True)
    place.mkdir()
    shell = ["bash", "-eo", "pipefail", "-c", f"exec 2>&1\n{job.script}"]
    variables = {"DATA": "/usr/bin/python3", "SOURCES": str(SOURCES), "SCRIPTS": str(SCRIPTS)}
    done = subprocess.run(
        [*OFFLINE, "timeout", str(MOST_SECONDS), *profiler, *shell],
        cwd=place,
        env=environment(LC_ALL="C.UTF-8", HOME=str(place), XDG_CACHE_HOME=str(folder), **variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="backslashreplace",
    )
    return Outcome(done.returncode, done.stdout.splitlines())


def change(plain: Outcome, counted: Outcome) -> str:
    if plain.status != 0 or not plain.lines:
        return f"fails without lapse: status {plain.status}, {plain.lines[-3:]}"
    if counted == plain:
        return ""
    lines = [*difflib.unified_diff(plain.lines, counted.lines, n=0)][3:]
    added = [line for line in lines if line.startswith("+")]
    return f"status {counted.status}; {len(lines)} lines differ: {(added or lines)[:5]}"


def counting_row(job: Job, report: Any) -> Row:
    """Of the time in binaries: the kernel, the loader and generated code are never counted."""
    zones = [zone for zone in report["zones"] if re.match("/(?!.*/ld-linux)", zone["binary"] or "")]
    main = [zone for zone in zones if re.match(job.binary, Path(zone["binary"]).name)]
    calls = sum(zone["calls"] or 0 for zone in main)
    if job.is_left_alone:
        result = f"{calls} calls in {len(main):,} sampled functions"
        return Row("  left alone", result, "0 calls", bool(main) and calls == 0)
    unknown = [zone for zone in zones if zone["calls"] is None]
    percent = 100 - 100 * sum(z["self"] for z in unknown) / max(1, sum(z["self"] for z in zones))
    result = f"{percent:.1f}%  ({calls:,} calls in {job.binary})"
    is_met = calls > 0 and percent >= LEAST_KNOWN_PERCENT
    if unknown and not is_met:
        result += f"; most in {max(unknown, key=itemgetter('self'))['name']}"
    return Row("  time in functions with known calls", result, f"{LEAST_KNOWN_PERCENT}%", is_met)


def behaviour(bench: Bench) -> Iterator[Row]:
    for job in (job for job in JOBS if is_wanted(job.name)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            profile = folder / "run.lapse"
            lapse_run = [bench.lapse, "run", "--calls", "all", "-o", str(profile), "--"]
            plain = outcome_of([], job, folder)
            changed = change(plain, outcome_of(lapse_run, job, folder))
            result = changed or f"the same  ({len(plain.lines):,} lines)"
            yield Row(f"output and status, {job.name}", result, "the same", not changed)
            if profile.exists():
                yield counting_row(job, lapse_report(bench.lapse, str(profile), folder))
            else:
                yield Row("  profile", "none was saved", "saved", False)
