"""The calls that callgrind sees in a program's own code, read with no help from lapse."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from profilers import callgrind_command, output_of

IN_LIBRARY = "library: "
# Every call is then listed with its own address and its target's, in full.
OPTIONS = "--dump-instr=yes --dump-line=no --compress-pos=no --compress-strings=no --skip-plt=no"

# What callgrind calls the binary of code outside .text, such as the linker's stubs.
NO_BINARY = "???"
ENDBR64_SIZE = 4

Edge = tuple[str, str]
Place = tuple[str, int]  # a binary, and an address in it


@dataclass
class Function:
    start: int
    symbol: str
    name: str  # which its clones and pieces share
    aliases: list[str]


@dataclass
class Calls:
    totals: Counter[str] = field(default_factory=Counter)
    edges: Counter[Edge] = field(default_factory=Counter)
    direct: Counter[Edge] = field(default_factory=Counter)  # those not made through a pointer


def functions_of(program: str, by_address: bool) -> list[Function]:
    """In order. Without symbols, nothing ties a clone or a piece to its function."""
    table = output_of(["nm", "-n", "--defined-only", program], Path())
    symbols = re.findall(r"^(\w+) [tTW] (\S+)$", table, re.MULTILINE)
    stems = "".join(symbol.partition(".")[0] + "\n" for _, symbol in symbols)
    names = output_of(["c++filt", "-i"], Path(), stems).splitlines()
    functions: dict[int, Function] = {}
    for (address, symbol), name in zip(symbols, names):
        start = int(address, 16)
        function = Function(start, symbol, hex(start) if by_address else name, [])
        functions.setdefault(start, function).aliases.append(name)
    return list(functions.values())


def branches_of(program: str) -> dict[int, str]:
    listing = output_of(["objdump", "-d", "-j", ".text", "--no-show-raw-insn", program], Path())
    branch = re.compile(r"^ *(\w+):\t(?:\w+ )*?((?:call|j\w+) .*)$", re.MULTILINE)
    return {int(address, 16): text for address, text in branch.findall(listing)}


def recorded_calls(file: Path) -> Iterator[tuple[Place, Place, int]]:
    """Gives where each call is made, where it leads, and how often."""
    lines = iter(file.read_text().splitlines())
    binary, called_binary = "", ""
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            binary = value
        elif key == "cob":
            called_binary = value
        elif key == "calls":
            count, target = (int(word, 0) for word in value.split())
            address = int(next(lines).split()[0], 0)
            yield (binary, address), (called_binary or binary, target), count
            called_binary = ""


def calls_past_stubs(file: Path) -> Iterator[tuple[Place, Place, int]]:
    """Callgrind's own --skip-plt does not know the stubs of -fcf-protection."""
    calls = list(recorded_calls(file))
    stubs = {
        (binary, address - before): target
        for (binary, address), target, _ in calls
        for before in (0, ENDBR64_SIZE)
        if binary == NO_BINARY
    }
    return ((place, stubs.get(target, target), count) for place, target, count in calls)


def is_call(caller: Function | None, callee: Function, instruction: str) -> bool:
    """Callgrind takes any arrival at a symbol for a call. These three go on with an open call."""
    is_cold_piece = ".cold" in callee.symbol
    is_loop = caller is callee and not instruction.startswith("call")
    is_own_part = (
        caller is not None
        and caller is not callee
        and caller.name == callee.name
        and ".part." in callee.symbol
    )
    return not (is_cold_piece or is_loop or is_own_part)


def true_calls(command: list[str], functions: list[Function], folder: Path) -> tuple[Calls, str]:
    """Also gives the program's output."""
    # Otherwise the first call of each import would lead to the loader.
    callgrind = ["env", "LD_BIND_NOW=1", *callgrind_command([*OPTIONS.split(), *command])]
    output = output_of(callgrind, folder)
    program = command[0]
    branches = branches_of(program)
    starts = [function.start for function in functions]
    by_start = dict(zip(starts, functions))
    calls = Calls()
    for (binary, at), (called_binary, target), count in calls_past_stubs(folder / "callgrind.out"):
        caller = functions[bisect.bisect_right(starts, at) - 1] if binary == program else None
        instruction = branches.get(at, "") if caller else ""
        # Where a longjmp or an exception lands, callgrind sees a call into a function's middle.
        callee = by_start.get(target) if called_binary == program else None
        if callee and is_call(caller, callee, instruction):
            name = callee.name
            calls.totals[name] += count
        elif called_binary != program and instruction:
            name = f"{IN_LIBRARY}{Path(called_binary).name}+{target:#x}"
        else:
            continue
        if caller:
            calls.edges[caller.name, name] += count
            # With -fno-plt, a direct call of an import reads its slot, which objdump names.
            if "*" not in instruction or "@" in instruction:
                calls.direct[caller.name, name] += count
    return calls, output
