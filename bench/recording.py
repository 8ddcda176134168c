"""What recording costs: a zone, two threads, start and exit, and memory."""

import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness import (
    LINKINGS,
    Bench,
    Row,
    environment,
    median_of,
    median_ratio,
    milliseconds_to_run,
    numbers_from,
    ratio_row,
)

# Tracy listens on a port and announces itself, so it gets a network of its own.
OWN_NETWORK = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
TURNS = 9
# Arithmetic takes about 1.7 times as long while the core's other hardware thread is busy.
UNSHARED = 1.25
BARE = "a bare tree with extremes and a histogram"
WITH_TIMELINE = "empty zone, counter, timeline on"
WITH_TEXT = "a zone with a 32-byte text"
WITH_BOTH = "a zone with a 32-byte text, timeline on"
TRACY = "Tracy 0.13.1, shared, no viewer"


def why_tracy_is_skipped(bench: Bench) -> str | None:
    if not bench.has("zones_tracy"):
        return "skipped: not installed"
    if subprocess.run(OWN_NETWORK + ["true"], capture_output=True).returncode != 0:
        return "skipped: cannot make a network namespace"
    return None


@dataclass
class Case:
    what: str
    command: list[str]
    limit: float | None = None
    variables: dict[str, str] = field(default_factory=dict)
    rounds: list[list[float]] = field(default_factory=list)

    def ratio(self) -> float:
        return median_ratio(self.rounds, 1, 0)

    def row(self, fastest_arithmetic: float) -> Row:
        detail = f"{median_of(self.rounds, 1):.1f} ns"
        unshared = [times for times in self.rounds if times[2] < UNSHARED * fastest_arithmetic]
        if unshared:
            detail += f"; own core {median_ratio(unshared, 1, 0):.2f}×"
        return ratio_row(self.what, self.ratio(), "× floor", self.limit, detail)


def zone_cases(bench: Bench) -> Iterator[Case]:
    static = bench.program("zones_static")
    yield Case("the two reads, each stored in memory", [static, "stored"])
    yield Case(BARE, [static, "bare"])
    modes: list[tuple[str, list[str], dict[str, str], float]] = [
        ("empty zone, counter", [], {}, 1.25),
        ("empty zone, tick", [bench.lapse, "run", "--clock", "tick", "--"], {}, 0.3),
        ("recording off", [], {"LAPSE_RECORD": "0"}, 0.06),
    ]
    for what, launcher, variables, limit in modes:
        for linking in LINKINGS:
            command = launcher + [bench.program(f"zones_{linking}")]
            yield Case(f"{what}, {linking}", command, limit, variables)
        yield Case(f"{what}, two zones in turn", launcher + [static, "siblings"], None, variables)
        yield Case(f"{what}, begin and end", launcher + [static, "begin"], None, variables)
    yield Case(WITH_TIMELINE, [static], None, {"LAPSE_TIMELINE": "1"})
    yield Case(WITH_TEXT, [static, "labelled"])
    yield Case(WITH_BOTH, [static, "labelled"], None, {"LAPSE_TIMELINE": "1"})
    yield Case("empty zone, counter, named at run time", [static, "named"])
    yield Case("empty zone, os", [static], None, {"LAPSE_CLOCK": "os"})


def zones(bench: Bench) -> Iterator[Row]:
    cases = list(zone_cases(bench))
    tracy_is_skipped = why_tracy_is_skipped(bench)
    if not tracy_is_skipped:
        cases.append(Case(f"empty zone, {TRACY}", OWN_NETWORK + [bench.program("zones_tracy")]))
    # The cases take turns, so that a noisy spell falls on all of them alike.
    for _ in range(TURNS):
        for case in cases:
            case.rounds += numbers_from(case.command, **case.variables)
    named = {case.what: case for case in cases}
    for linking in LINKINGS:
        named[f"empty zone, counter, {linking}"].limit = round(
            max(1.25, 1.05 * named[BARE].ratio()), 2
        )
    named[WITH_TIMELINE].limit = round(named["empty zone, counter, static"].ratio() + 0.1, 2)
    named[WITH_TEXT].limit = round(named["empty zone, counter, static"].ratio() + 0.4, 2)
    named[WITH_BOTH].limit = round(named[WITH_TIMELINE].ratio() + 0.4, 2)
    slow = Case("empty zone, cpu", [bench.program("zones_static")])
    slow.rounds = numbers_from(slow.command, LAPSE_CLOCK="cpu")
    yield Row("floor: two counter reads", f"{median_of(cases[0].rounds, 0):.1f} ns")
    arithmetic = [times[2] for case in cases for times in case.rounds]
    fastest = min(arithmetic)
    shared = sum(time >= UNSHARED * fastest for time in arithmetic) / len(arithmetic)
    yield Row("rounds in which the core was shared with a neighbour", f"{shared:.0%}")
    yield from (case.row(fastest) for case in cases + [slow])
    if tracy_is_skipped:
        yield Row(f"empty zone, {TRACY}", tracy_is_skipped)


def instructions(bench: Bench) -> Iterator[Row]:
    """Unlike the times, these do not depend on how much work a CPU hides behind its counter."""
    zones_run = 22 * 100000
    cases = [
        (BARE, "bare", "0"),
        ("a zone", "scoped", "0"),
        ("a zone on the timeline", "scoped", "1"),
        (WITH_BOTH, "labelled", "1"),
    ]
    for what, kind, timeline in cases:
        counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
        command = [*counter, f"--toggle-collect={kind}_zones", bench.program("zones_static"), kind]
        done = subprocess.run(
            command,
            env=environment(LAPSE_TIMELINE=timeline),
            capture_output=True,
            text=True,
            check=True,
        )
        count = int(re.findall(r"Collected : (\d+)", done.stderr)[0])
        yield Row(f"instructions in {what}", f"{count / zones_run:.0f}")


def variety(bench: Bench) -> Iterator[Row]:
    for clock in ("counter", "tick"):
        command = [bench.lapse, "run", "--clock", clock, "--", bench.program("variety")]
        rounds = [numbers for _ in range(TURNS) for numbers in numbers_from(command)]
        for column, what in ((1, "64 siblings in random order"), (2, "10,000 paths")):
            detail = f"{median_of(rounds, column):.1f} ns; one {median_of(rounds, 0):.1f}"
            yield ratio_row(
                f"{what}, {clock}", median_ratio(rounds, column, 0), "× one", 1.5, detail
            )


def threads(bench: Bench) -> Iterator[Row]:
    for linking in LINKINGS:
        command = [bench.program(f"zones_{linking}"), "threads"]
        rounds = [numbers for _ in range(3) for numbers in numbers_from(command)]
        control = f"arithmetic: {median_ratio(rounds, 1, 0):.2f}×"
        fastest = min(times[0] for times in rounds)
        if unshared := [times for times in rounds if max(times[:2]) < UNSHARED * fastest]:
            control += f"; own cores {median_ratio(unshared, 3, 2):.2f}×"
        what = f"two threads at once, each, {linking}"
        yield ratio_row(what, median_ratio(rounds, 3, 2), "× one", 1.05, control)


def added_milliseconds(launcher: list[str], program: str, plain: str, times: int) -> float:
    return statistics.median(
        milliseconds_to_run(launcher + [program]) - milliseconds_to_run(launcher + [plain])
        for _ in range(times)
    )


def start(bench: Bench) -> Iterator[Row]:
    plain = bench.program("start_plain")
    for linking in LINKINGS:
        added = added_milliseconds([], bench.program(f"start_{linking}"), plain, 301)
        yield ratio_row(f"added to start and exit, {linking}", added, " ms", 1)
    what = f"added to start and exit, {TRACY}"
    if reason := why_tracy_is_skipped(bench):
        yield Row(what, reason)
    else:
        added = added_milliseconds(OWN_NETWORK, bench.program("start_tracy"), plain, 11)
        yield ratio_row(what, added, " ms", None)


def memory(bench: Bench) -> Iterator[Row]:
    [[plain]] = numbers_from([bench.program("memory_plain"), "0"])
    [[early], [late]] = numbers_from([bench.program("memory_static"), str(10**6), str(10**9)])
    yield ratio_row("memory, 100 zones, after 10^6 calls", (early - plain) / 1024, " MB", 1)
    yield ratio_row("memory, 100 zones, after 10^9 calls", (late - plain) / 1024, " MB", 1)
    with tempfile.TemporaryDirectory() as folder:
        numbers_from([bench.program("idle_paths"), "zones"], LAPSE_DIR=folder)
        report = [bench.lapse, "report", folder, "--format", "csv"]
        fitted = subprocess.run(report, capture_output=True, check=True).stdout.count(b"zone ")
    yield Row("zones that fit in the default memory", f"{fitted:,}", "200,000", fitted >= 200000)
