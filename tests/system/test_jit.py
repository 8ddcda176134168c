"""Blocks of generated code: natively, and on ARM under qemu-user."""

import csv
import os
import shutil
from pathlib import Path

from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized, program
from support import sums, warnings, zones

EXAMPLE = BUILD / "bin" / "jit"
CHAIN = {
    "emulate": (1, 100_000, 1_111_000),
    "first": (4000, 1_001_000, 1_001_000),
    "second": (2000, 10_000, 10_000),
    "helper": (1000, 0, 0),
}


class Jit(Case):
    def recorded(self, *command, **variables):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        (self.folder / "ticker").write_bytes(bytes(4096))
        self.ran = self.call(*command, LAPSE_DIR="out", **variables)
        return self.report("out")

    def check_example(self, *example):
        lines = self.call(*example, 300, "interpret").stdout.splitlines()
        wanted = {("emulate", line.split(":")[0]): int(line.split()[-1]) for line in lines[3:]}
        wanted |= {("(root)", "emulate"): 3, ("emulate", "compile"): 3 * len(wanted)}
        for clock in ("counter", "tick"):
            self.assertEqual(edge_calls(self.recorded(*example, 300, LAPSE_CLOCK=clock)), wanted)
            self.assertEqual(self.ran.stdout.splitlines(), lines[:3])

    def check_probes(self, *probes):
        for variables in ({"LAPSE_CLOCK": "counter"}, {"LAPSE_CLOCK": "tick"}, {"LAPSE_ECHO": "*"}):
            self.assertEqual(
                calls(self.recorded(*probes, "registers", **variables)), {"a": 1500, "b": 1500}
            )
            self.assertEqual(self.ran.stdout, "0 changes\n")
        for variables in ({}, {"LAPSE_CLOCK": "tick", "LAPSE_TICKER": "ticker"}):
            report = self.recorded(*probes, "chain", **variables)
            self.assertEqual(sums(report), CHAIN)
            self.assertEqual(edge_calls(report)["second", "helper"], 1000)


class Native(Jit):
    def test_the_examples_blocks_run_as_often_as_its_interpreter_says(self):
        self.check_example(EXAMPLE)

    def test_probes_keep_every_register_and_count_time_exactly(self):
        for linking in ("static", "shared"):
            self.check_probes(program(f"probes_{linking}"))

    def test_reports_give_runs_cost_for_each_and_code_size(self):
        report = self.profile(program("probes_static"), "chain", LAPSE_CLOCK="counter")
        self.assertEqual(calls(report), {name: figures[0] for name, figures in CHAIN.items()})
        report = self.recorded(program("probes_static"), "chain")
        facts = {
            "guest_address": "0x8000",
            "code_size": 77,
            "compilations": 2,
            "retired": False,
            "per_run": 250.25,
        }
        self.assertEqual(zones(report)["first"]["block"], facts)
        self.assertEqual(zones(report)["second"]["block"]["guest_address"], "0xffffffff00000001")
        self.assertTrue(zones(report)["second"]["block"]["retired"])
        self.call(LAPSE, "save", "out", "-o", "run.lapse")
        self.assertEqual(self.report()["zones"], report["zones"])
        self.assertRegex(
            self.call(LAPSE, "report", "out").stdout, r"4,000 +250 ns +77 B +2 .*first\n"
        )
        rows = csv.DictReader(self.call(LAPSE, "report", "out", "--format=csv").stdout.splitlines())
        self.assertEqual(next(rows)["per_run"], "250.25")

    def test_a_block_that_longjmp_leaves_is_closed(self):
        report = self.profile(program("probes_static"), "guest_faults")
        self.assertEqual(sums(report)["block 0x40"], (1000, 0, 5000))
        self.assertEqual(edge_calls(report)["(root)", "deliver"], 1000)

    def test_a_hundred_thousand_blocks_fit_in_the_default_memory(self):
        report = self.profile(program("probes_static"), "many", 100_000)
        self.assertLessEqual(set(warnings(report)), {"clock-fallback"})
        self.assertEqual(
            [zone["calls"] for zone in report["zones"] if "block" in zone], [2] * 100_000
        )

    def test_blocks_that_do_not_fit_are_counted(self):
        report = self.profile(program("probes_static"), "many", 5000, LAPSE_MEMORY="256K")
        self.assertIn("overflow", warnings(report))
        self.assertEqual(sum(calls(report).values()), 10_001)

    def test_the_perf_map_is_written_on_request_and_follows_no_link(self):
        script = 'echo $$; {}; exec "$0" 10'
        for setting, plant, blocks in (
            ("0", ":", 0),
            ("1", ":", 27),
            ("1", "ln -s $PWD/victim /tmp/perf-$$.map", 0),
        ):
            (self.folder / "victim").write_text("")
            done = self.call("sh", "-c", script.format(plant), EXAMPLE, LAPSE_PERF_MAP=setting)
            path = Path(f"/tmp/perf-{done.stdout.split()[0]}.map")
            lines = path.read_text().splitlines() if path.exists() else []
            path.unlink(missing_ok=True)
            self.assertEqual(len(lines), blocks)
            for line in lines:
                self.assertRegex(line, r"^[0-9a-f]+ [0-9a-f]+ block 0x[0-9a-f]+$")
        self.assertIn("cannot write perf-", done.stderr)


@not_sanitized
class Arm(Jit):
    def check(self, triple, emulator):
        if "clang" in os.environ["CC"]:
            self.skipTest("the build by gcc runs this")
        build = [f"{triple}-gcc", "-O2", "-static", f"-I{SOURCE}/include"]
        self.call(*build, "-c", BUILD / "one_file/lapse.c")
        self.call(*build, *(SOURCE / "examples/jit").glob("*.c"), "lapse.o", "-o", "jit")
        self.call(*build, SOURCE / "tests/programs/probes.c", "lapse.o", "-o", "probes")
        self.check_example(emulator, "./jit")
        self.check_probes(emulator, "./probes")

    def test_armv7(self):
        self.check("arm-linux-gnueabihf", "qemu-arm")

    def test_aarch64(self):
        self.check("aarch64-linux-gnu", "qemu-aarch64")
