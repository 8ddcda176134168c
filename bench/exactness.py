"""Compares lapse's counts with callgrind's, on the code that each compiler and option makes.

COUNTING_PROGRAMS picks builds by a part of their names, such as "codec,by clang -O3".
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from harness import Bench, Row
from profilers import lapse_report, output_of
from true_calls import IN_LIBRARY, Calls, Edge, Function, functions_of, true_calls
from workloads import COMPILERS, SOURCES, WORKLOADS, Workload, build_one, is_wanted

LEAST_EXACT_PERCENT = 99.9
STRIPPED = "-O2 stripped"
# With its variant in workloads.py.
BUILDS = {
    "-O0": "O0",
    "-O1": "O1",
    "-O2": "plain",
    "-O3": "O3",
    "-Os": "Os",
    "-O2 LTO": "lto",
    "-O2 no-plt": "no-plt",
    "-O2 cf-protection": "cf-protection",
    "-O2 no-pie": "no-pie",
    STRIPPED: "plain",
}

Key = TypeVar("Key")
Counts = dict[Key, int | None]


def add(counts: Counts[Key], key: Key, calls: int | None) -> None:
    before = counts.get(key, 0)
    counts[key] = None if before is None or calls is None else before + calls


def lapse_counts(
    report: Any, program: str, functions: list[Function]
) -> tuple[Counts[str], Counts[Edge]]:
    known = {alias: function.name for function in functions for alias in function.aliases}
    names = {}
    totals: Counts[str] = {}
    edges: Counts[Edge] = {}
    for zone in report["zones"]:
        if zone["binary"] == program:
            name = re.sub(rf"^{re.escape(Path(program).name)}\+| #\d+$", "", zone["full_name"])
            names[zone["id"]] = known.get(name, name)
            add(totals, names[zone["id"]], zone["calls"])
        elif zone["binary"]:
            names[zone["id"]] = IN_LIBRARY + zone["full_name"]
    for edge in report["edges"]:
        caller, callee = names.get(edge["caller_id"]), names.get(edge["callee_id"])
        if caller in totals and callee:
            add(edges, (caller, callee), edge["calls"])
    return totals, edges


def match_library_edges(edges: Counts[Edge], truth: Calls) -> None:
    """
    Callgrind's CPU has other features, so libc picks other versions of memcpy and its like. Hence
    an edge into a library is paired with one from the same caller by its count, not by its name.
    """
    unpaired = [edge for edge in truth.edges if edge[1].startswith(IN_LIBRARY)]
    unpaired.sort(key=lambda edge: -truth.direct[edge])
    for ours in [edge for edge in edges if edge[1].startswith(IN_LIBRARY)]:
        for theirs in unpaired:
            if theirs[0] == ours[0] and truth.edges[theirs] == edges[ours]:
                edges[theirs] = edges.pop(ours)
                unpaired.remove(theirs)
                break


def differences(truth: Calls, totals: Counts[str], edges: Counts[Edge]) -> Iterator[str]:
    """Among the counts that lapse gives. Those that it lacks lower the shares instead."""
    for name, calls in totals.items():
        if calls not in (None, truth.totals[name]):
            yield f"{name}: {calls}; callgrind {truth.totals[name]}"
    for edge, calls in edges.items():
        if calls not in (None, truth.edges[edge]):
            yield f"{edge[0]} -> {edge[1]}: {calls}; callgrind {truth.edges[edge]}"


def share_row(what: str, truth: dict[Key, int], missed: list[Key]) -> Row:
    percent = 100 - 100 * sum(truth[key] for key in missed) / sum(truth.values())
    result = f"{percent:.3f}%  (of {sum(truth.values()):,}; {len(missed)} of {len(truth):,} missed)"
    if percent < LEAST_EXACT_PERCENT:
        result += f"; most in {max(missed, key=lambda key: truth[key])}"
    return Row(what, result, f"{LEAST_EXACT_PERCENT}%", percent >= LEAST_EXACT_PERCENT)


def compare(bench: Bench, program: str, is_stripped: bool, folder: Path) -> Iterator[Row]:
    # Callgrind needs symbols to see tail calls, so it always runs the program that has them.
    functions = functions_of(program, is_stripped)
    truth, output = true_calls([program, "1"], functions, folder)
    if is_stripped:
        output_of(["strip", "-o", "stripped", program], folder)
        program = str(folder.resolve() / "stripped")
    if output_of([bench.lapse, "run", "-o", "run.lapse", "--", program, "1"], folder) != output:
        yield Row("  output", "changed", "the same", False)
    totals, edges = lapse_counts(lapse_report(bench.lapse, "run.lapse", folder), program, functions)
    match_library_edges(edges, truth)

    missed = [name for name, calls in truth.totals.items() if totals.get(name) != calls]
    yield share_row("  calls counted exactly", truth.totals, missed)
    # An edge that also has calls through a pointer may be unknown.
    direct = {edge: calls for edge, calls in truth.direct.items() if calls == truth.edges[edge]}
    missed_edges = [edge for edge, calls in direct.items() if edges.get(edge) != calls]
    yield share_row("  direct calls exact on their edges", direct, missed_edges)
    wrong = list(differences(truth, totals, edges))
    yield Row("  functions and edges that differ", str(len(wrong)), "0", not wrong)
    yield from (Row(f"    {each}", "") for each in wrong[:10])


def repeatable(bench: Bench, workload: Workload) -> list[str]:
    """What to link with, so that two runs do the same work."""
    if not workload.is_seeded:
        return []
    library = bench.build / "workloads" / "librepeatable.so"
    library.parent.mkdir(exist_ok=True)
    compiler = "gcc -O2 -fno-builtin -shared -fPIC -o".split()
    subprocess.run([*compiler, library, SOURCES / "repeatable.c"], check=True)
    return [str(library)]


def beside_callgrind(bench: Bench) -> Iterator[Row]:
    for workload in WORKLOADS[:3]:
        libraries = repeatable(bench, workload)
        for compiler in COMPILERS:
            for build, variant in BUILDS.items():
                if is_wanted(name := f"{workload.name} by {compiler} {build}"):
                    program = build_one(bench, workload, compiler, variant, *libraries)
                    yield Row(name, "")
                    with tempfile.TemporaryDirectory() as folder:
                        yield from compare(bench, program, build == STRIPPED, Path(folder))
