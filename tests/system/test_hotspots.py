"""lapse hotspots, and the callgrind engine."""

import os
import pty
import shlex
import shutil
import struct
import subprocess
import termios

from support import LAPSE, SOURCE, Case, calls, environment, not_sanitized

ZONE_COST_OFFSET = 148
UNDER_CALLGRIND = ["--engine=callgrind", "./plain"]
PROGRAM = """#include <stdlib.h>
#include <unistd.h>
#include <sys/wait.h>
static volatile int sum;
__attribute__((noinline)) void add(int n) { sum += n; }
int main(int argc, char **argv) {
    for (int i = 0; i < 1000; i++) add(i);
    if (argc > 1) sleep(atoi(argv[1]));
    if (fork() == 0) add(1); else wait(0);
    return 3;
}
"""


@not_sanitized
class Hotspots(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "app.c").write_text(PROGRAM)
        self.call("gcc", "-O1", "-g", "app.c", "-o", "plain")
        self.call(LAPSE, "cc", "gcc", "-O1", "app.c", "-o", "hooked")

    def hotspots(self, *arguments, status=3, **variables):
        return self.call(LAPSE, "hotspots", *arguments, status=status, **variables).stderr

    def test_it_writes_a_picture_a_table_and_the_profile_that_they_come_from(self):
        said = self.hotspots("-o", "out", "--top", "1", "--", "./hooked")
        self.assertIn("the zones engine ran", said)
        self.assertEqual(calls(self.report("out.lapse")), {"main": 1, "add": 1001})
        table = self.call(LAPSE, "report", "out.lapse", "--top", "1").stdout
        self.assertEqual((self.folder / "out.txt").read_text(), table)
        self.call(LAPSE, "graph", "out.lapse", "-o", "again.png")
        self.assertEqual(*[(self.folder / name).read_bytes() for name in ("out.png", "again.png")])

    def test_a_plain_program_is_sampled(self):
        self.assertIn("the sample engine ran", self.hotspots("./plain"))
        self.assertEqual(self.report("hotspots.lapse")["engine"], "sample")

    def test_under_callgrind_a_child_counts_only_its_own(self):
        self.assertIn("the callgrind engine ran", self.hotspots(*UNDER_CALLGRIND))
        report = self.report("hotspots.lapse")
        self.assertEqual((report["unit"], calls(report)["add"]), ("instructions", 1001))
        self.assertIn("add", self.call(LAPSE, "report", "hotspots.lapse", "--zone", "add").stdout)

    def test_lapse_is_found_behind_a_wrapper_and_in_a_library(self):
        self.assertIn("the zones engine", self.hotspots("env", "A=1", "./hooked"))
        self.call(
            LAPSE,
            "cc",
            "gcc",
            "-shared",
            "-fPIC",
            SOURCE / "tests/programs/plugin.c",
            '-DPLUGIN_NAME="p"',
            "-o",
            "p.so",
        )
        self.call("gcc", "app.c", "-Wl,--no-as-needed", "./p.so")
        self.assertIn("the zones engine", self.hotspots("./a.out"))

    def test_run_takes_the_engine_too(self):
        self.call(LAPSE, "run", "-o", "run.lapse", "--engine", "callgrind", "./plain", status=3)
        self.assertEqual(self.report()["unit"], "instructions")
        self.assertIn(
            "no clock", self.refusal("run", "--engine=callgrind", "--clock=os", "./plain")
        )

    def test_a_missing_helper_is_named_with_its_package(self):
        self.assertIn("package valgrind", self.hotspots(*UNDER_CALLGRIND, status=2, PATH="/none"))
        self.assertIn("package graphviz", self.hotspots("./hooked", PATH="/none"))
        self.assertEqual(calls(self.report("hotspots.lapse"))["add"], 1001)
        self.assertIn("cannot run ./absent", self.refusal("hotspots", "./absent"))
        self.assertIn("cannot save", self.refusal("hotspots", "-o", "no/such", "./hooked"))
        self.assertIn("three files", self.refusal("hotspots", "-o", "-", "./hooked"))

    def test_debug_info_that_valgrind_gives_up_on_is_named_with_the_cure(self):
        valgrind = self.folder / "helpers" / "valgrind"
        valgrind.parent.mkdir()
        valgrind.write_text(
            "#!/bin/sh\n"
            "for word; do case $word in --log-file=*) log=${word#*=} ;; esac; done\n"
            'echo "Valgrind: debuginfo reader: Possibly corrupted" >"${log%.*}.$$"\n'
            "exit 1\n"
        )
        valgrind.chmod(0o755)
        said = self.hotspots(*UNDER_CALLGRIND, status=1, PATH=valgrind.parent)
        self.assertIn("Possibly corrupted", said)
        self.assertIn("-gdwarf-4", said)

    def test_progress_shows_on_a_terminal_only(self):
        self.assertNotIn("\033", self.hotspots("./hooked", "2"))
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(ours, (24, 100))
        command = [shutil.which("setsid"), "--ctty", "--wait", LAPSE, "hotspots", "./hooked", "2"]
        subprocess.run(
            command, cwd=self.folder, stdin=theirs, stderr=theirs, env=environment(TERM="xterm")
        )
        self.assertRegex(os.read(ours, 4096).decode(), r"lapse: zones, \d+ s")
        os.close(ours)
        os.close(theirs)


@not_sanitized
class OwnCost(Case):
    def test_the_advised_flag_leaves_out_a_function_that_is_mostly_hooks(self):
        (self.folder / "app.cpp").write_text(
            """#include <lapse.h>
            __attribute__((no_instrument_function)) uint64_t count() { static int n; return ++n; }
            __attribute__((no_instrument_function, constructor)) void start() {
                lapse_use_clock(count, 1000000000);
            }
            struct Box { __attribute__((noinline)) void operator[](int) { asm volatile(""); } };
            int main() { Box box; for (int i = 0; i < 50000; i++) box[i]; }"""
        )
        build = [os.environ["CXX"], "-O2", "app.cpp", "-o", "app"]
        self.call(LAPSE, "cc", *build)
        (self.folder / "live").mkdir()
        self.call("./app", LAPSE_DIR="live")
        # A supplied clock has no measured cost, so it gets one that is above all of its time.
        with next((self.folder / "live").iterdir()).open("r+b") as region:
            region.seek(ZONE_COST_OFFSET)
            region.write(struct.pack("<I", 10**9))
        self.call(LAPSE, "merge", "live", "-o", "run.lapse")
        raw, corrected = self.report(), self.report("run.lapse", "--corrected")
        self.assertEqual((raw["corrected"], corrected["corrected"]), (False, True))
        self.assertEqual(raw["costly_hooks"][0]["name"], "Box::operator[]")
        own = {zone["name"]: zone["self"] for zone in raw["zones"]}
        self.assertEqual(
            {zone["name"]: (zone["self"], zone["raw_self"]) for zone in corrected["zones"]},
            {name: (0, ns) for name, ns in own.items()} | {"(lapse)": (sum(own.values()), 0)},
        )
        self.assertEqual({raw["own_cost"], corrected["own_cost"]}, {sum(own.values())})
        text = self.call(LAPSE, "report", "run.lapse").stdout
        flag = shlex.split(text.split("lapse cc")[-1])[:2]
        self.call(LAPSE, "cc", *flag, *build)
        self.assertEqual(calls(self.profile("./app")), {"main": 1})
