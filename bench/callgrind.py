"""How fast a large callgrind file is read, beside valgrind's own callgrind_annotate."""

import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row

FILE_BYTES = 100_000_000
FUNCTIONS_IN_A_FILE = 20


def function_lines(number: int, chance: random.Random) -> Iterator[str]:
    """In the proportions of a run with --dump-instr=yes: a call in every 25 instructions."""
    file, place = divmod(number, FUNCTIONS_IN_A_FILE)
    yield f"fl=({file + 1})" + ("" if place else f" /src/engine/module{file}.cpp")
    yield f"fn=({number + 1}) engine::Module{file}::step{place}(std::vector<int> const&, int)"
    yield f"{0x1000 + number * 0x1000:#x} {100 * place + 50} {chance.randrange(1, 9999)}"
    for _ in range(chance.randrange(2, 20)):
        count = chance.randrange(1, 10 ** chance.randrange(1, 7))
        for move in ("*", "+1", "*", "-1", "*") * 5:
            yield f"+{chance.randrange(1, 8)} {move} {count}"
        if number > 0:
            callee = chance.randrange(number)
            yield f"cfi=({callee // FUNCTIONS_IN_A_FILE + 1})\ncfn=({callee + 1})"
            yield f"calls={count} {0x1000 + callee * 0x1000:#x} 50\n* * {count * 20}"


def write_file(path: Path) -> int:
    chance = random.Random(1)
    with path.open("w") as file:
        size = file.write("# callgrind format\npositions: instr line\nevents: Ir\n")
        functions = 0
        while size < FILE_BYTES:
            size += file.write("\n".join(function_lines(functions, chance)) + "\n\n")
            functions += 1
    return functions


def seconds_to_run(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def reading(bench: Bench) -> Iterator[Row]:
    what = "a 100 MB callgrind file, against callgrind_annotate"
    if not shutil.which("callgrind_annotate"):
        yield Row(what, "skipped: install the package valgrind")
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "callgrind.out"
        functions = write_file(path)
        # Ours run on both sides of the peer's long turn, so that drift falls on both alike.
        ours = [seconds_to_run(bench.lapse, "report", str(path)) for _ in range(2)]
        theirs = seconds_to_run("callgrind_annotate", "--auto=no", str(path))
        ours += [seconds_to_run(bench.lapse, "report", str(path)) for _ in range(2)]
    seconds = statistics.median(ours)
    detail = f"{seconds:.2f} s, {theirs:.1f} s; {functions:,} functions"
    yield Row(what, f"{theirs / seconds:.0f}× faster  ({detail})", "10×", theirs >= 10 * seconds)
