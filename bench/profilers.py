"""Runs each profiler on a command, and gives the self cost of each function, by its full name."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from harness import environment

Costs = dict[str, float]
CLONE = re.compile(r"(\.(isra|constprop|part|cold|llvm)(\.\d+)*)+$")
SAME_ADDRESSES = ["setarch", "-R"]


def output_of(command: list[str], folder: Path, text: str = "") -> str:
    return subprocess.run(
        command,
        cwd=folder,
        env=environment(),
        input=text,
        check=True,
        capture_output=True,
        text=True,
    ).stdout


def by_full_name(costs: list[tuple[str, float]], folder: Path) -> Costs:
    symbols = "".join(CLONE.sub("", symbol) + "\n" for symbol, _ in costs)
    result: Costs = {}
    for name, (_, cost) in zip(output_of(["c++filt", "-i"], folder, symbols).splitlines(), costs):
        result[name] = result.get(name, 0) + cost
    return result


def distance(ours: Costs, theirs: Costs) -> float:
    """Half the sum of the differences in share, in points."""
    our_sum, their_sum = sum(ours.values()), sum(theirs.values())
    return 50 * sum(
        abs(ours.get(name, 0) / our_sum - theirs.get(name, 0) / their_sum) for name in ours | theirs
    )


def perf(command: list[str], folder: Path) -> Costs:
    """Charges each sample to its first frame inside the program."""
    record = (
        "perf record -q -o perf.data -e cpu-clock -F 5000 --call-graph dwarf,6144 -m 4096".split()
    )
    output_of(SAME_ADDRESSES + record + command, folder)
    script = (
        "perf script -i perf.data -F ip,sym,dso --no-inline --no-demangle --max-stack 24".split()
    )
    frame = re.compile(rf"^\s+\w+ ([^@\s[]+) \({re.escape(command[0])}\)$", re.MULTILINE)
    firsts = (frame.search(sample) for sample in output_of(script, folder).split("\n\n"))
    return by_full_name(list(Counter(first[1] for first in firsts if first).items()), folder)


def lapse_report(tool: str, source: str, folder: Path, *options: str) -> Any:
    return json.loads(output_of([tool, "report", source, "--format", "json", *options], folder))


def zone_costs(report: Any, figure: str = "self") -> Costs:
    costs: Costs = {}
    for zone in report["zones"]:
        name = zone.get("full_name") or zone["name"]
        costs[name] = costs.get(name, 0) + zone[figure]
    return costs


def lapse(tool: str, command: list[str], folder: Path) -> Any:
    output_of(SAME_ADDRESSES + [tool, "run", "-o", "run.lapse", "--"] + command, folder)
    return lapse_report(tool, "run.lapse", folder)


def uftrace_command(command: list[str], has_longjmp: bool) -> list[str]:
    """uftrace crashes at a longjmp unless it records calls into libraries."""
    libraries = [] if has_longjmp else ["--no-libcall"]
    return ["uftrace", "record", *libraries, "--no-event", "--demangle=no"] + command


def uftrace_costs(folder: Path) -> Costs:
    units = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0}
    table = output_of(
        "uftrace report -f self --no-libcall --demangle=no --no-pager".split(), folder
    )
    rows = re.findall(r"([\d.]+) +(ns|us|ms|s|m) +(\S+)$", table, re.MULTILINE)
    return by_full_name([(name, float(time) * units[unit]) for time, unit, name in rows], folder)


def gprof_costs(program: str, folder: Path) -> Costs:
    table = output_of(["gprof", "-b", "-p", "--no-demangle", program], folder)
    rows = re.findall(r"^ *([\d.]+) .* (\S+)$", table, re.MULTILINE)
    return by_full_name([(name, float(share)) for share, name in rows], folder)


def callgrind_command(command: list[str]) -> list[str]:
    return ["valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=callgrind.out"] + command


def callgrind_costs(tool: str, program: str, folder: Path) -> Costs:
    """Calls into libraries count toward the caller, as they do for the others."""
    report = lapse_report(tool, "callgrind.out", folder)
    own = {zone["id"]: zone for zone in report["zones"] if zone.get("binary") == program}
    for edge in report["edges"]:
        if edge["caller_id"] in own and edge["callee_id"] not in own:
            own[edge["caller_id"]]["self"] += edge["total"] * (
                edge["caller"] not in ("(below main)", "_start")
            )
    return zone_costs({"zones": own.values()})
