"""Which columns a report has, and how it names and writes each kind of measure."""

import re

from support import LAPSE, Case, sums, zones

TWO_BINARIES = """events: Ir Dr
ob=/bin/program
fn=main
1 100 5
cob=/lib/libc.so.6
cfn=memcpy
calls=3 1
1 5000 70
ob=/lib/libc.so.6
fn=memcpy
1 5000 70
totals: 5100 75
"""


class Columns(Case):
    def text(self, source, *options):
        return self.call(LAPSE, "report", source, *options).stdout

    def test_a_profile_without_calls_has_no_calls(self):
        (self.folder / "stacks").write_text("main;work 1200\nmain 34\n")
        self.assertRegex(
            self.text("stacks"), r"1,234 samples +engine.*\n\n +self +% +total +% +zone\n"
        )
        self.assertIn(
            "| self | % | total | % | zone |", self.text("stacks", "--format", "markdown")
        )
        self.assertRegex(self.text("stacks", "--format", "csv"), r"^name,file,line,self,total,")
        report = self.report("stacks")
        self.assertEqual(sums(report), {"work": (None, 1200, 1200), "main": (None, 34, 1234)})
        self.assertEqual((report["event"], report["samples"]), ("samples", 1234))
        self.assertIn("does not count calls", self.refusal("report", "stacks", "--sort", "calls"))

    def test_a_library_is_named_and_the_program_is_not(self):
        (self.folder / "counts").write_text(TWO_BINARIES)
        self.assertRegex(self.text("counts"), r"  memcpy  \[libc\.so\.6\]\n.*  main\n")

    def test_edges_alone_give_no_total_of_calls(self):
        (self.folder / "counts").write_text(TWO_BINARIES)
        found = zones(self.report("counts", "--event", "calls"))
        self.assertEqual((found["memcpy"]["self"], found["main"]["total"]), (3, None))

    def test_the_measures_of_zones(self):
        pid = self.start_obeying()
        self.tell("frame 2", "frame 3")
        report = self.report(pid)
        self.assertEqual((report["event"], report["samples"]), ("time", None))
        self.assertEqual(
            report["measures"][1], {"name": "calls", "unit": "calls", "quality": "exact"}
        )
        self.assertNotIn("--event", self.text(pid))
        self.assertRegex(
            self.text(pid, "--event", "calls"), r"\d calls +2 threads(.|\n)*: time bytes\n$"
        )
        self.assertRegex(self.text(pid, "--event", "bytes"), r" 0 B +2 threads")

    def test_frames_hold_calls_and_no_share_passes_the_whole(self):
        pid = self.start_obeying()
        self.tell("frame 2", "frame 3")
        for span in (["--frame", "0"], ["--smooth", "fast"]):
            self.assertEqual(sums(self.report(pid, "--event", "calls", *span))["update"], (1, 1, 2))
            self.assertIn(
                "only time and calls", self.refusal("report", pid, "--event", "bytes", *span)
            )
            shares = re.findall(r"([\d.]+)%", self.text(pid, *span))
            self.assertLessEqual(max(map(float, shares)), 100)
