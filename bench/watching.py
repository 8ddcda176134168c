"""What frames and their views cost: inside the program, and with lapse top attached."""

import os
import pty
import signal
import statistics
import subprocess
import termios
import threading
import time
from collections.abc import Iterator

from harness import Bench, Row, environment, median_of, numbers_from, ratio_row

MODES = ("by self time", "by total time", "tree", "call graph")
TURNS = 40
TURN_SECONDS = 0.4
# About 8 ms of work a frame.
WORK = "16000"


def frames(bench: Bench) -> Iterator[Row]:
    rounds = numbers_from([bench.program("game"), "costs"])

    # Means, because only some frames touch a new page, and a median would hide or exaggerate them.
    def row(what: str, column: int, limit: float, part: list[list[float]]) -> Row:
        micros = [times[column] / 1000 for times in part]
        floors = statistics.mean(micros) * 1000 / median_of(part, 0)
        detail = f"{floors:.0f}× floor; p90 {statistics.quantiles(micros, n=10)[-1]:.1f} µs"
        return ratio_row(what, statistics.mean(micros), " µs", limit, detail)

    yield row("LAPSE_FRAME, 500 paths, while the history fills", 1, 10, rounds[:1024])
    yield row("LAPSE_FRAME, 500 paths, afterward", 1, 10, rounds[1024:])
    none: list[list[float]] = []
    many: list[list[float]] = []
    for _ in range(5):
        none += numbers_from([bench.program("idle_paths"), "frames", "0"])
        many += numbers_from([bench.program("idle_paths"), "frames", "100000"])
    with_idle, without = (statistics.mean(ns for [ns] in part) for part in (many, none))
    what = "LAPSE_FRAME, one active path and 100,000 idle ones"
    yield ratio_row(what, with_idle / without, "× none idle", 2, f"{with_idle / 1000:.2f} µs")
    for column, mode in enumerate(MODES, start=2):
        yield row(f"building a view, 500 paths, {mode}", column, 200, rounds)
    openings = numbers_from([bench.program("game"), "open"])
    yield ratio_row(
        "opening a view on 1,024 such frames", median_of(openings, 0) / 1e6, " ms", None
    )


def cpu_seconds(pid: int) -> float:
    with open(f"/proc/{pid}/schedstat") as figures:
        return int(figures.read().split()[0]) / 1e9


def drain(terminal: int) -> None:
    try:
        while os.read(terminal, 65536):
            pass
    except OSError:
        pass


def top(bench: Bench) -> Iterator[Row]:
    pipe = subprocess.PIPE
    command = [bench.program("game"), "play", WORK]
    game = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment(), bufsize=0)

    def frame_ns_over(seconds: float) -> float:
        assert game.stdin and game.stdout
        for wait in (0, seconds):
            time.sleep(wait)
            game.stdin.write(b"\n")
            answer = game.stdout.readline()
        return float(answer)

    frame_ns_over(TURN_SECONDS)
    terminal, screen = pty.openpty()
    termios.tcsetwinsize(screen, (40, 120))
    variables = environment(TERM="xterm-256color", LC_ALL="C.UTF-8")
    viewer = subprocess.Popen(
        [bench.lapse, "top", str(game.pid)], stdin=screen, stdout=screen, env=variables
    )
    os.close(screen)
    threading.Thread(target=drain, args=(terminal,), daemon=True).start()
    try:
        time.sleep(1)
        used, start = cpu_seconds(viewer.pid), time.monotonic()
        time.sleep(5)
        share = (cpu_seconds(viewer.pid) - used) / (time.monotonic() - start)
        # Stopped and running take turns, so that the machine's drift falls on both alike.
        slowdowns = []
        for _ in range(TURNS):
            viewer.send_signal(signal.SIGSTOP)
            alone = frame_ns_over(TURN_SECONDS)
            viewer.send_signal(signal.SIGCONT)
            slowdowns.append(100 * (frame_ns_over(TURN_SECONDS) / alone - 1))
        if viewer.poll() is not None:
            raise RuntimeError("lapse top ended early")
    finally:
        for process in (viewer, game):
            process.kill()
            process.wait()
    low, middle, high = statistics.quantiles(slowdowns)
    yield ratio_row(
        "lapse top slows the watched game by", middle, "%", 1, f"quartiles {low:.1f}, {high:.1f}"
    )
    yield ratio_row("lapse top's share of a core", 100 * share, "%", 3, f"at {1e9 / alone:.0f} fps")
