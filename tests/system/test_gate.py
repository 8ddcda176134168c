"""The gate of lapse diff: it sees the whole grow, and passes nothing on incomplete evidence."""

import json
import shutil
import unittest

from support import LAPSE, Case, not_sanitized, program, warnings

COMPARED = program("compared")


class Gating(Case):
    def record(self, output, *words, status=0, **variables):
        self.call(LAPSE, "run", "-o", output, "--", COMPARED, *words, status=status, **variables)

    def record_alone(self, folder, *words, status=0):
        """Without `lapse run`, so that nobody sees how it ends."""
        (self.folder / folder).mkdir()
        self.call(COMPARED, *words, status=status, LAPSE_DIR=folder)

    def gate(self, before="a", after="b", status=0):
        options = ["--fail-above", "5", "--format", "json"]
        self.ran = self.call(LAPSE, "diff", before, after, *options, status=status)
        return json.loads(self.ran.stdout)

    def gate_refusal(self, before="a", after="b"):
        return self.refusal("diff", before, after, "--fail-above", "5")

    def assert_refused(self, code, before="a", after="b"):
        """On either side. A comparison without the gate only warns."""
        for sides in ((before, after), (after, before)):
            self.assertIn(f"({code})", self.gate_refusal(*sides))
        diff = json.loads(self.call(LAPSE, "diff", before, after, "--format", "json").stdout)
        self.assertIn(code, warnings(diff))


class Whole(Gating):
    def test_growth_over_many_small_zones_fails_whatever_their_names(self):
        self.record("a", "spread", 1000, "job")
        for name in ("job", "renamed"):
            self.record("b", "spread", 1050, name)
            self.assertFalse(self.gate()["total_fails"])
            self.record("b", "spread", 1051, name)
            diff = self.gate(status=1)
            self.assertEqual((diff["total_fails"], diff["failures"]), (True, 1))
            self.assertRegex(self.ran.stderr, "^lapse: the whole grew from 300 µs to 315 µs")

    def test_the_whole_must_grow_by_more_than_its_noise(self):
        for ticks in (700, 850, 1000, 1150, 1300):
            self.record("a/", "spread", ticks, "job")
            self.record("b/", "spread", ticks + 100, "job")
            self.record("c/", "spread", ticks + 1000, "job")
        self.assertEqual(self.gate()["doubts"], 1)
        self.assertTrue(self.gate(after="c", status=1)["total_fails"])

    def test_many_large_zones_do_not_blunt_the_gate_of_the_whole(self):
        for side, base in (("a/", 1000), ("b/", 1200)):
            for jitter in (-30, 0, 30):
                self.record(side, "zones", *(w for i in range(90) for w in (i, base + jitter)))
        diff = self.gate(status=1)
        self.assertEqual((diff["total_fails"], diff["failures"]), (True, 1))

    def test_too_few_runs_do_not_hide_a_whole_that_tripled(self):
        for ticks in (900, 1100):
            self.record("a/", "zones", "work", ticks)
            self.record("b/", "zones", "work", 3 * ticks)
        self.assertIn("too few", self.gate_refusal())
        self.gate(before="b", after="a")


class Evidence(Gating):
    def setUp(self):
        super().setUp()
        self.record("a", "ends", 0)

    def test_a_killed_run(self):
        self.record("b", "ends", "killed", status=137)
        self.assert_refused("run-killed")
        self.assert_refused("run-killed", before="b")

    def test_a_run_that_is_not_over(self):
        pid = self.start_obeying()
        self.assertIn("run-unfinished", self.gate_refusal(after=pid))
        self.call(LAPSE, "save", pid, "-o", "b")
        self.assert_refused("run-unfinished")

    def test_a_program_that_saves_itself_has_finished(self):
        self.record("whole", "grows", "b")
        self.assertNotIn("run-unfinished", warnings(self.gate()))

    def test_a_crash_that_nobody_saw(self):
        self.record_alone("b", "ends", "killed", status=-9)
        self.assert_refused("end-unseen")
        self.record_alone("c", "ends", 0)
        self.gate(after="c")

    def test_a_child_that_crashed(self):
        self.record("a", "ends", "child", 0)
        self.record("b", "ends", "child", "killed")
        self.assertRegex(self.gate_refusal(), "run-killed|end-unseen")
        self.record("b", "ends", "child", "_exit")
        self.gate(before="b")

    def test_statuses_must_be_alike(self):
        self.record("b", "ends", 3, status=3)
        self.assertEqual(self.report("b")["processes"][0]["exit_code"], 3)
        self.assert_refused("status-differs")
        self.assertIn("run-failed", warnings(self.gate(before="b")))
        self.record_alone("c", "ends", 0)
        self.assertIsNone(self.report("c")["processes"][0]["exit_code"])
        self.assert_refused("status-differs", before="c")

    def test_the_status_of_a_wrapper_counts(self):
        self.call(LAPSE, "run", "-o", "b", "sh", "-c", f"{COMPARED} ends 0; exit 4", status=4)
        self.assert_refused("status-differs")

    def test_the_runs_before_one_that_failed_do_not_pass(self):
        for way, status, code in (("killed", 137, "run-killed"), (1, 1, "status-differs")):
            choice = f"echo >>{way}; [ $(wc -l <{way}) -lt 4 ] && way=0 || way={way}"
            command = ["sh", "-c", f"{choice}; exec {COMPARED} ends $way"]
            self.call(LAPSE, "run", "--repeat", "5", "-o", code, *command, status=status)
            self.assert_refused(code, after=code)

    @not_sanitized
    @unittest.skipUnless(shutil.which("valgrind"), "valgrind is not installed")
    def test_a_run_under_callgrind_has_its_status(self):
        for side, name, status in (("a", "true", 0), ("b", "false", 1)):
            self.call(LAPSE, "run", "--engine", "callgrind", "-o", side, name, status=status)
            self.assertEqual(self.report(side)["processes"][0]["exit_code"], status)
        self.assert_refused("status-differs")

    def test_a_callgrind_file_that_was_cut_short(self):
        start = "creator: callgrind-3.22.0\nevents: Ir\nfn=f\n1 5\n"
        (self.folder / "a").write_text(start + "fn=g\n1 5\ntotals: 10\n")
        (self.folder / "b").write_text(start)
        self.assert_refused("incomplete-file")

    def test_a_profile_that_was_full(self):
        names = (word for i in range(20000) for word in (f"zone{i}", 1))
        self.record("b", "zones", *names, LAPSE_MEMORY="1M")
        self.assert_refused("overflow")

    def test_recording_that_was_switched_off(self):
        self.record("b", "ends", "paused")
        self.assert_refused("recording-differs")
        self.gate(before="b")

    def test_another_clock(self):
        self.call(
            LAPSE, "run", "-o", "b", program("figures_static"), "sleep_and_spin", LAPSE_CLOCK="os"
        )
        self.assert_refused("clocks-differ")

    def test_zones_that_took_no_time(self):
        self.record("b", "zones", "work", 0)
        self.assertIn("took no time", self.gate_refusal())

    def test_a_file_that_cannot_be_read(self):
        (self.folder / "b").mkdir()
        self.assertIn("empty of profiles", self.gate_refusal())
        (self.folder / "b" / "cut.lapse").write_bytes((self.folder / "a").read_bytes()[:200])
        self.assertIn("cut.lapse", self.refusal("diff", "a", "b"))
        self.record("b/", "ends", 0)
        self.assertIn("cut.lapse", self.gate_refusal())
        diff = json.loads(self.call(LAPSE, "diff", "a", "b", "--format", "json").stdout)
        self.assertEqual((diff["after"]["runs"], warnings(diff)["file-skipped"]), (1, 1))
        self.call(LAPSE, "merge", "-o", "merged", "b")
        self.assert_refused("file-skipped", after="merged")
