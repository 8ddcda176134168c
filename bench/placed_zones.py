"""Zones in a real program, where they meet cache and branch misses: Duktape, with 20 of them."""

import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import profilers
from harness import Bench, Row, median_of, milliseconds_to_run, numbers_from, ratio_row
from recording import OWN_NETWORK, TRACY, why_tracy_is_skipped
from workloads import DUKTAPE, SOURCES

TURNS = 9
ROUNDS = "8"
# What someone who studies the engine would mark: calls, properties, strings, memory and builtins.
FUNCTIONS = """duk__handle_call_raw duk_hobject_getprop duk_hobject_putprop duk_heap_strtable_intern
    duk_heap_mem_alloc duk_free_hobject duk__hobject_alloc_init duk_heap_mark_and_sweep
    duk_js_compile duk_js_compare_helper duk_js_equals_helper duk_concat duk_to_string
    duk_numconv_stringify duk__regexp_match_helper duk_hobject_realloc_props duk_js_push_closure
    duk_bi_json_stringify_helper duk_bi_json_parse_helper duk_bi_array_prototype_sort""".split()


def source_with_zones() -> str:
    start = rf"(?m)^(?:\w[\w *]*)?\b({'|'.join(FUNCTIONS)})\([^;{{]*\) \{{$"
    text, count = re.subn(start, r'\g<0> ZONE("\1");', (DUKTAPE / "duktape.c").read_text())
    if count < len(FUNCTIONS):
        raise RuntimeError("this Duktape lacks some of the functions that get zones")
    return text


def build(folder: Path, name: str, prelude: str, *flags: str) -> str:
    """All are C++ with exceptions, as Tracy's scoped zones must not be left by longjmp."""
    source = folder / f"{name}.cpp"
    source.write_text(prelude + source_with_zones())
    files = ["-xc++", str(SOURCES / "interpreter.c"), str(source), "-xnone"]
    options = ["-O2", "-w", "-DDUK_USE_CPP_EXCEPTIONS", f"-I{folder}", f"-I{DUKTAPE}"]
    subprocess.run(["g++", *options, *files, *flags, "-o", folder / name], check=True)
    return str(folder / name)


def real_program(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for header in ("duktape.h", "duk_config.h"):
            text = (DUKTAPE / header).read_text()
            (folder / header).write_text(text.replace("#undef DUK_USE_CPP_EXCEPTIONS", ""))
        library = [f"-I{SOURCES.parents[1] / 'include'}", str(bench.build / "lib" / "liblapse.a")]
        plain = build(folder, "plain", "#define ZONE(name)\n")
        marked = build(folder, "lapse", "#include <lapse.h>\n#define ZONE LAPSE_ZONE\n", *library)
        launch = [bench.lapse, "run", "-o", str(folder / "run.lapse"), "--clock"]
        commands = {
            "plain": [plain, ROUNDS],
            "counter": [marked, ROUNDS],
            "counter, timeline on": ["env", "LAPSE_TIMELINE=1", marked, ROUNDS],
            "tick": [*launch, "tick", "--", marked, ROUNDS],
        }
        if not why_tracy_is_skipped(bench):
            tracy = bench.build.parent / "tracy"
            flags = [f"-I{tracy}/include/tracy", f"-L{tracy}/lib", f"-Wl,-rpath,{tracy}/lib"]
            prelude = "#include <tracy/Tracy.hpp>\n#define ZONE ZoneScopedN\n"
            program = build(folder, "tracy", prelude, "-DTRACY_ENABLE", *flags, "-lTracyClient")
            commands[TRACY] = [*OWN_NETWORK, program, ROUNDS]
        # Less a run of no rounds, so that starting and ending do not count.
        times: dict[str, list[float]] = {what: [] for what in commands}
        for _ in range(TURNS):
            for what, command in commands.items():
                idle = milliseconds_to_run([*command[:-1], "0"])
                times[what].append(milliseconds_to_run(command) - idle)
        report = profilers.lapse_report(bench.lapse, "run.lapse", folder)
        calls = sum(profilers.zone_costs(report, "calls").values())
    floor = median_of(numbers_from([bench.program("zones_static"), "stored"]), 0)
    without = times.pop("plain")
    for what, runs in times.items():
        added = statistics.median(run - base for run, base in zip(runs, without)) * 1e6 / calls
        detail = f"{added:.1f} ns; {calls / 1e6:.1f} million calls"
        yield ratio_row(f"a zone in Duktape, {what}", added / floor, "× floor", None, detail)
