"""The time in a `lapse cc` build's hooks is in no function, and is one figure wherever it shows."""

import signal

from support import LAPSE, SOURCE, Case, not_sanitized, sums, zones

SECOND = 10**9
FUNCTIONS = {
    "heavy": (1, 3 * SECOND, 3 * SECOND),
    "tiny": (1001, SECOND, SECOND),
    "main": (1, 0, 4 * SECOND),
}
IN_HOOKS = 6 * SECOND
FOOTER = "lapse's own cost: 6.00 s, measured and left out"


@not_sanitized
class HookTime(Case):
    def build(self, compiler="gcc"):
        source = SOURCE / "tests/programs/hooked/ticking.c"
        self.call(LAPSE, "cc", compiler, "-O2", "-D_GNU_SOURCE", source)

    def variables(self, folder):
        (self.folder / folder).mkdir()
        (self.folder / "ticker").write_bytes(bytes(4096))
        return {"LAPSE_DIR": folder, "LAPSE_TICKER": "ticker"}

    def record(self, *arguments, folder="live", status=0, **variables):
        self.call("./a.out", *arguments, status=status, **self.variables(folder), **variables)
        return self.report(folder)

    def assert_left_out(self, report):
        self.assertEqual(sums(report), FUNCTIONS)
        self.assertEqual((report["own_cost"], report["own_cost_left_out"]), (IN_HOOKS, IN_HOOKS))

    def text(self, command, *options):
        return self.call(LAPSE, command, *options).stdout

    def test_with_either_compiler_live_or_saved(self):
        for compiler in ("gcc", "clang"):
            self.build(compiler)
            report = self.record(folder=compiler)
            self.assert_left_out(report)
            self.assertEqual(zones(report)["main"]["max"], 4 * SECOND)
            self.assertEqual([zone["name"] for zone in report["costly_hooks"]], ["tiny"])
            self.call(LAPSE, "merge", compiler, "-o", f"{compiler}.lapse")
            self.assert_left_out(self.report(f"{compiler}.lapse"))

    def test_shares_are_of_the_time_outside_hooks(self):
        self.build()
        self.record()
        for options in ([], ["--frame", "0"]):
            text = self.text("report", "live", *options)
            self.assertRegex(text, r"3\.00 s +7(5\.0|4\.\d)% .* heavy")
            self.assertIn(FOOTER, text)

    def test_corrected_gives_the_same_figure_a_row(self):
        self.build()
        self.record()
        report = self.report("live", "--corrected")
        self.assertEqual(sums(report), FUNCTIONS | {"(lapse)": (0, IN_HOOKS, IN_HOOKS)})
        self.assertEqual((report["own_cost"], report["own_cost_left_out"]), (IN_HOOKS, 0))
        export = ["export", "live", "--format", "folded", "-o", "-"]
        stacks = {f"main;heavy {3 * SECOND}", f"main;tiny {SECOND}"}
        self.assertEqual(set(self.text(*export).splitlines()), stacks)
        self.assertEqual(
            set(self.text(*export, "--corrected").splitlines()), stacks | {f"(lapse) {IN_HOOKS}"}
        )

    def test_it_outlives_a_kill(self):
        self.build()
        self.assert_left_out(self.record("kill", status=-signal.SIGKILL))

    def test_a_forked_child_has_none_of_its_parents(self):
        self.build()
        report = self.record("fork")
        self.assertEqual((len(report["processes"]), report["own_cost"]), (2, IN_HOOKS))

    def test_a_stretch_and_a_clear_have_none_from_before(self):
        self.build()
        program = self.start("./a.out", "wait", **self.variables("live"))
        self.assertEqual(program.stdout.readline(), "ready\n")
        pid = str(program.pid)
        self.assertEqual(self.report(pid)["own_cost"], IN_HOOKS)
        self.assertEqual(self.report(pid, "--for", "10ms")["own_cost"], 0)
        self.call(LAPSE, "ctl", pid, "clear")
        self.assertEqual(self.report(pid)["own_cost"], 0)

    def test_a_timeline_keeps_it_in_single_calls_but_not_in_sums(self):
        self.build()
        report = self.record(LAPSE_TIMELINE="1", LAPSE_CLOCK="tick")
        self.call(LAPSE, "merge", "live", "-o", "run.lapse")
        for each in (report, self.report()):
            self.assert_left_out(each)
            self.assertEqual(zones(each)["main"]["max"], 4 * SECOND + IN_HOOKS)

    def test_the_estimate_for_placed_zones_is_added(self):
        self.build()
        report = self.record("zone")
        corrected = zones(self.report("live", "--corrected"))
        estimate = corrected["placed"]["raw_self"] - corrected["placed"]["self"]
        self.assertGreater(estimate, 0)
        self.assertEqual(report["own_cost_left_out"], IN_HOOKS)
        self.assertEqual({report["own_cost"], corrected["(lapse)"]["self"]}, {IN_HOOKS + estimate})
        self.assertEqual(corrected["tiny"]["self"], SECOND)
