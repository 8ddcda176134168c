"""What a JIT's probes cost."""

from collections.abc import Iterator

from harness import Bench, Row, median_of, median_ratio, numbers_from, ratio_row

TURNS = 9
CASES = [
    ("JIT probe pair, tick", "pair", "tick", 0.3),
    ("JIT probe pair, counter", "pair", "counter", 1.3),
    ("JIT block entered by a jump, tick", "chained", "tick", None),
    ("JIT block entered by a jump, counter", "chained", "counter", None),
    ("timing a block with two clock system calls", "syscall", "counter", None),
]


def probes(bench: Bench) -> Iterator[Row]:
    rounds: list[list[list[float]]] = [[] for _ in CASES]
    for _ in range(TURNS):
        for times, (_, kind, clock, _) in zip(rounds, CASES):
            times += numbers_from([bench.program("probes"), kind], LAPSE_CLOCK=clock)
    for times, (what, _, _, limit) in zip(rounds, CASES):
        yield ratio_row(
            what, median_ratio(times, 1, 0), "× floor", limit, f"{median_of(times, 1):.1f} ns"
        )
