"""Programs that are instrumented for Tracy, built against lapse's versions of its headers."""

import json
import os
import re
import unittest

from counting import Counted
from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized, sums, warnings

CC, CXX = os.environ["CC"], os.environ["CXX"]
HEADERS = SOURCE / "include/lapse-tracy"
PROGRAMS = SOURCE / "tests/programs/tracy"
IN_C, IN_CXX = PROGRAMS / "macros.c", PROGRAMS / "macros.cpp"
STRICT = "-Wall -Wextra -Wshadow -Wpedantic -Wconversion -Wundef -Werror".split()
RECORDING = ["-DTRACY_ENABLE", BUILD / "lib/liblapse.a"]


def leaves(**times):
    """Zones that are called once and call no other."""
    return {name: (1, time, time) for name, time in times.items()}


# Each zone's calls, self and total.
ZONES_OF_BOTH = leaves(load=55, save=500) | {
    "mix": (3, 600, 600),
    "first": (1, 1, 10),
    "second": (1, 2, 9),
    "third": (1, 3, 7),
    "fourth": (1, 4, 4),
    "label": (2, 3000, 3000),
}
ZONES_OF_C = leaves(plain=1, colored=2, deep=3, both=4, null_name=5) | {
    "server": (1, 20, 40),
    "request": (2, 20, 20),
    "bound": (1, 0, 1000),
}
ZONES_OF_CXX = {
    **leaves(colored=2, deep=3, colored_and_deep=4, named=5, named_colored=6, named_deep=7),
    **leaves(named_colored_and_deep=8, transient=9, transient_deep=10, null_name=11),
    **leaves(NC=12, NS=13, NCS=14, sometimes=1000, throws=20, sized=40),
    "game::World::step": (1, 1, 31),
    "body": (3, 30, 30),
    "job 0": (2, 0, 200),
    "mob 0": (2, 0, 200),
    "rob 0": (2, 200, 200),
    "job 1": (1, 0, 100),
    "mob 1": (1, 0, 100),
    "rob 1": (1, 100, 100),
    "filter": (1, 3, 1003),
    "wrapped": (1, 30, 70),
}
FIRST_LABEL = ("name\ntext\nformatted name\nitem 7", 42)


class TracyCase(Case):
    def build(self, compiler, *arguments, **keywords):
        return self.call(compiler, f"-I{HEADERS}", *STRICT, *arguments, **keywords)


@not_sanitized
class EveryMacro(TracyCase):
    def assert_audio_frames_have_their_pauses(self, source):
        exported = self.call(LAPSE, "export", source, "--format", "chrome", "-o", "-").stdout
        events = json.loads(exported)["traceEvents"]
        (track,) = [e["tid"] for e in events if e.get("args", {}).get("name") == "(frames: audio)"]
        slices = [event for event in events if event["ph"] == "X"]
        frames = [
            (event["ts"], round(event["dur"], 3)) for event in slices if event["tid"] == track
        ]
        self.assertEqual(frames, [(100, 0.1), (200.1, 0.2), (300.3, 0.3)])

    def run_macros(self, compiler, *arguments):
        """Checks what both programs record, and returns the report."""
        self.build(compiler, *arguments, "-xnone", *RECORDING)
        report = self.profile("./a.out", LAPSE_SLOW="label=1ns")
        self.assertEqual((self.ran.stdout, warnings(report)), ("1 1\n", {}))
        self.assertEqual((report["frames"]["count"], report["frames"]["max"]), (2, 200_500))
        self.assertCountEqual(
            report["frame_sets"],
            [
                {"name": "audio", "count": 3, "mean": 200, "max": 300},
                {"name": "physics", "count": 1, "mean": 200_300, "max": 200_300},
            ],
        )
        self.assertEqual(
            sums(self.report("run.lapse", "--frames", "audio", "--frame", 1)), leaves(mix=200)
        )
        self.assert_audio_frames_have_their_pauses("run.lapse")
        self.call(LAPSE, "run", "--trace", "-o", "trace.lapse", "./a.out")
        self.assert_audio_frames_have_their_pauses("trace.lapse")
        counters = {each["name"]: (each["last"], each["max"]) for each in report["counters"]}
        self.assertEqual(counters, {"bodies": (30, 30), "load": (0.5, 0.5)})
        self.assertEqual(
            {thread["name"]: thread["fiber"] for thread in report["threads"]},
            {"game": False, "loader": True, "saver": True},
        )
        self.assertEqual(edge_calls(report)["(root)", "save"], 1)
        return report

    def assert_texts(self, report, second_label, messages):
        self.assertEqual(
            [(call["text"], call["value"]) for call in report["slow_calls"]],
            [FIRST_LABEL, (second_label, 2**64 - 1)],
        )
        self.assertEqual(
            [message["text"] for message in report["messages"]],
            [str(number + 1) for number in range(messages)],
        )

    def test_in_cxx(self):
        for flags in (["-std=c++11", "-O0"], ["-std=c++20", "-O2"]):
            with self.subTest(flags):
                report = self.run_macros(CXX, *flags, IN_CXX)
                self.assertEqual(sums(report), ZONES_OF_BOTH | ZONES_OF_CXX)
                self.assert_texts(report, "a\nb\nc\n" + "0" * 250, messages=12)

    def test_in_c(self):
        for build in ([CC, "-std=c99", "-O0"], [CC, "-O2"], [CXX, "-xc++", "-std=c++11"]):
            with self.subTest(build):
                report = self.run_macros(*build, IN_C)
                found = sums(report)
                del found["update"]
                self.assertEqual(found, ZONES_OF_BOTH | ZONES_OF_C)
                self.assertEqual(
                    [(z["file"], z["total"]) for z in report["zones"] if z["name"] == "update"],
                    [("a.lua", 120), ("b.lua", 7)],
                )
                self.assert_texts(report, "a\nb", messages=9)

    def test_switched_off_they_need_no_library(self):
        for compiler, source in ((CC, IN_C), (CXX, IN_CXX)):
            self.build(compiler, source)
            self.assertEqual(self.call("./a.out").stdout, "0 0\n")
            self.assertNotIn("lapse", self.call("nm", "a.out").stdout)
            self.build(compiler, source, "-DTRACY_ENABLE", "-DLAPSE_ENABLED=0")
            self.assertEqual(self.call("./a.out").stdout, "1 0\n")

    def test_those_for_gpus_use_their_arguments_but_evaluate_none(self):
        self.build(CXX, "-std=c++11", "-DTRACY_ENABLE", PROGRAMS / "gpu.cpp")
        self.call("./a.out")


class Coverage(unittest.TestCase):
    def test_the_programs_use_every_macro(self):
        for header, program in (("Tracy.hpp", IN_CXX), ("TracyC.h", IN_C)):
            text = (HEADERS / "tracy" / header).read_text()
            macros = set(re.findall(r"^#define ((?!LAPSE_)\w+)", text, re.MULTILINE))
            self.assertGreater(len(macros), 50)
            self.assertEqual(macros - set(re.findall(r"\w+", program.read_text())), set())


@not_sanitized
class Programs(TracyCase):
    def build_text(self, compiler, language, text, **keywords):
        return self.build(
            compiler, f"-x{language}", "-", "-xnone", *RECORDING, input=f"{text}\n", **keywords
        )

    def test_fibers_are_shared_by_threads_and_by_copies_of_the_library(self):
        source = PROGRAMS / "fibers.c"
        plugin = ["-shared", "-fPIC", "-Wl,--exclude-libs,ALL", "-DIS_PLUGIN", "-o", "plugin.so"]
        self.build(CC, source, *RECORDING, *plugin)
        self.build(CC, source, *RECORDING, self.folder / "plugin.so", "-pthread")
        report = self.profile("./a.out")
        self.assertEqual((sums(report), warnings(report)), ({"work": (1000, 11000, 11000)}, {}))

    def test_it_is_connected_while_it_records(self):
        text = """#include <tracy/TracyC.h>
            int main(void) { while (getchar() != EOF) { printf("%d\\n", TracyCIsConnected);
                                                        fflush(stdout); } }"""
        self.build_text(CC, "c", text)
        host = self.start("./a.out", LAPSE_RECORD=0)
        for order, answer in ((None, "0\n"), ("on", "1\n"), (None, "1\n"), ("off", "0\n")):
            if order:
                self.call(LAPSE, "ctl", host.pid, order)
            print(file=host.stdin, flush=True)
            self.assertEqual(host.stdout.readline(), answer)

    def test_a_program_may_describe_its_own_places(self):
        text = """#define TracyFunction "mine"
            #define TracyFile "script.lua"
            #define TracyLine 77
            #include <tracy/Tracy.hpp>
            int main() { ZoneScoped; }"""
        self.build_text(CXX, "c++", text)
        (zone,) = self.profile("./a.out")["zones"]
        self.assertEqual((zone["name"], zone["file"], zone["line"]), ("mine", "script.lua", 77))

    def test_a_name_that_could_change_is_refused(self):
        text = "#include <tracy/Tracy.hpp>\nint main(int, char **names) { ZoneScopedN(*names); }"
        self.assertIn("constant", self.build_text(CXX, "c++", text, status=1).stderr)

    def test_lapse_cc_counts_a_marked_function_once(self):
        if not (BUILD / "lib/liblapse_hooks.a").exists():
            self.skipTest("there are no hooks for this CPU")
        (self.folder / "app.cpp").write_text(
            """#include <tracy/Tracy.hpp>
            __attribute__((noinline)) void work() { ZoneScoped; ZoneTextF("%d", 1); FrameMark; }
            int main() { work(); work(); }"""
        )
        self.call(LAPSE, "cc", CXX, "-O1", f"-I{HEADERS}", "-DTRACY_ENABLE", "app.cpp")
        self.assertEqual(calls(self.profile("./a.out")), {"main": 1, "work": 2})


@not_sanitized
class Allocations(TracyCase, Counted):
    def test_each_block_counts_once_under_its_pool(self):
        for compiler, source in ((CC, IN_C), (CXX, IN_CXX)):
            self.build(compiler, "-g", source, *RECORDING)
            self.count("./a.out", options=["--memory=all"])
            for event, unnamed, named, of_malloc in (
                ("allocated", 31, 992, 1024),
                ("leaked", 1, 32, 0),
            ):
                found = sums(self.report("run.lapse", "--event", event))
                self.assertEqual(
                    (found["(pool unnamed)"][1], found["(pool pool)"][1], found["allocations"][2]),
                    (unnamed, named, unnamed + named + of_malloc),
                )
