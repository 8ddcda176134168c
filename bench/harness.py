"""What the benchmarks share: finding programs, running them, and the rows of the table."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

LINKINGS = ("static", "shared")


@dataclass
class Row:
    what: str
    result: str
    target: str = ""
    met: bool | None = None


def ratio_row(what: str, ratio: float, unit: str, limit: float | None, detail: str = "") -> Row:
    result = f"{ratio:.2f}{unit}" + (f"  ({detail})" if detail else "")
    if limit is None:
        return Row(what, result)
    return Row(what, result, f"{limit:g}{unit}", ratio <= limit)


class Bench:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.lapse = str(build / "bin" / "lapse")

    def program(self, name: str) -> str:
        return str(self.build / "bench" / name)

    def has(self, name: str) -> bool:
        return Path(self.program(name)).exists()


def environment(**variables: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LAPSE_")}
    return inherited | variables


def numbers_from(command: list[str], **variables: str) -> list[list[float]]:
    """Runs a program that prints a line of numbers for each round."""
    done = subprocess.run(
        command, env=environment(**variables), check=True, capture_output=True, text=True
    )
    return [[float(word) for word in line.split()] for line in done.stdout.splitlines()]


def median_ratio(rounds: list[list[float]], top: int, bottom: int) -> float:
    return statistics.median(numbers[top] / numbers[bottom] for numbers in rounds)


def median_of(rounds: list[list[float]], column: int) -> float:
    return statistics.median(numbers[column] for numbers in rounds)


def milliseconds_to_run(command: list[str]) -> float:
    variables = environment()
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    _, status = os.waitpid(os.posix_spawnp(command[0], command, variables, file_actions=quiet), 0)
    if status != 0:
        raise RuntimeError(f"{command[0]} failed with wait status {status}")
    return (time.perf_counter() - start) * 1000
