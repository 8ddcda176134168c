"""How many samples land under the right zone, in a program whose functions say which that is."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row
from profilers import output_of
from workloads import SOURCES

TOP = SOURCES.parents[1]
UNKNOWN = "(unknown zones)"
# What it does, its scene in the program, and the least share that must be right.
SCENES = (
    ("50 µs zones alternate", "alternate", 95),
    ("the same in three threads", "threads", 95),
    ("recursion 1,500 deep", "recurse", 95),
    ("50 ns zones alternate", "rush", None),
    ("threads of a millisecond", "short_threads", None),
)


def build(folder: Path, name: str, *flags: str) -> str:
    source = TOP / "tests" / "programs" / f"{name}.c"
    options = ["-O1", "-g", "-D_GNU_SOURCE", "-pthread", f"-I{TOP / 'include'}"]
    subprocess.run(["cc", *options, source, *flags, "-o", folder / name], check=True)
    return str(folder / name)


def judge(folded: str) -> Counter[str]:
    """A function named in_X runs only in zone X. A path's functions begin with one of libc's."""
    verdicts: Counter[str] = Counter()
    for line in folded.splitlines():
        path, ns = line.rsplit(" ", 1)
        names = ["none", *path.split(";")]
        wanted = [name[len("in_") :] for name in names if name.startswith("in_")]
        first = [i for i, name in enumerate(names) if name.startswith(("_", "clone", "(truncated"))]
        if wanted:
            zone = names[first[0] - 1]
            verdict = "unknown" if zone == UNKNOWN else "wrong"
            verdicts["right" if zone.split(" ")[0] == wanted[0] else verdict] += int(ns)
    return verdicts


def landing(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = build(folder, "zoned", str(bench.build / "lib" / "liblapse.a"))
        runs: list[tuple[list[str], str, str, int | None]] = [([], *scene) for scene in SCENES]
        runs.append(([build(folder, "deny_perf")], "50 µs zones, by signal", "alternate", 95))
        for before, what, scene, least in runs:
            run = [bench.lapse, "run", "--engine=sample", "-o", "run.lapse"]
            output_of([*before, *run, program, scene, "3000"], folder)
            export = [bench.lapse, "export", "run.lapse", "--format=folded", "-o", "-"]
            verdicts = judge(output_of(export, folder))
            right, unknown, wrong = (
                100 * verdicts[key] / verdicts.total() for key in ("right", "unknown", "wrong")
            )
            yield Row(
                f"samples under the right zone: {what}",
                f"{right:.1f}%  ({unknown:.1f}% unknown, {wrong:.2f}% wrong)",
                f"{least}%" if least else "",
                right >= least if least else None,
            )
