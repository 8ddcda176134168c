"""Any measure works in every command: a made-up one, and calls."""

import base64
import gzip
import json
import re
import zlib

from support import LAPSE, Case, not_sanitized, program, sums, wait_until

COFFEE = {"morning": (None, 100, 800), "meeting": (None, 700, 700)}


class MadeUp(Case):
    """The program has three measures: brewing (the usual one), coffee, and heat (a maximum)."""

    def setUp(self):
        super().setUp()
        self.call(program("made_up_measure"), "run.lapse", 700)

    def show(self, command, *options, status=0):
        words = [LAPSE, command, "run.lapse", *options, "--event", "coffee"]
        return self.call(*words, status=status).stdout

    def export(self, format, event="coffee"):
        self.call(LAPSE, "export", "run.lapse", "--event", event, "--format", format, "-o", "out")
        return (self.folder / "out").read_bytes()

    def test_every_report_format(self):
        report = self.report("run.lapse", "--event", "coffee")
        self.assertEqual((report["event"], report["unit"]), ("coffee", "cups"))
        self.assertEqual(sums(report), COFFEE)
        for format in ["text", "markdown", "csv"]:
            with self.subTest(format):
                text = self.show("report", "--format", format)
                self.assertIn("cups", text)
                self.assertRegex(text, r"(?m)^(?=.*\b700\b).*meeting")

    def test_an_unknown_one_is_refused_with_the_list(self):
        for command in [
            "report",
            "top",
            "graph -o out.dot",
            "export -o out.folded",
            "diff run.lapse",
            "annotate run.lapse meeting",
            "save -o out.lapse",
            "merge -o out.lapse",
        ]:
            with self.subTest(command):
                words = command.split() + ([] if "annotate" in command else ["run.lapse"])
                self.assertIn("brewing coffee heat", self.refusal(*words, "--event", "tea"))

    def test_the_graph_and_the_listing_have_no_calls(self):
        self.show("graph", "-o", "out.dot")
        dot = (self.folder / "out.dot").read_text()
        self.assertIn(r'meeting\n87.5% total, 87.5% self"', dot)
        self.assertIn("cups", dot)
        self.assertNotIn("call", dot)
        listing = self.call(LAPSE, "annotate", "run.lapse", "meeting").stdout
        self.assertIn("self 9.00 µs (90.0%)    total 9.00 µs (90.0%)    event brewing\n", listing)
        self.assertRegex(listing, r"> 9.00 µs +100.0% +day.c:2")

    def test_diff_gates_on_one_run_only_if_the_measure_repeats(self):
        self.call(program("made_up_measure"), "more.lapse", 770)
        self.assertIn("The gate passes", self.show("diff", "more.lapse", "--fail-above", 11))
        text = self.show("diff", "more.lapse", "--fail-above", 9, status=1)
        self.assertRegex(text, r"700 → 770 +\+10.0%.*meeting")
        self.assertNotIn("calls", text)
        exact = json.loads(self.show("diff", "more.lapse", "--format", "json"))
        self.assertEqual((exact["event"], exact["certainty"]), ("coffee", "exact"))
        self.assertIsNone(exact["zones"][0]["calls"]["after"])
        sampled = self.call(LAPSE, "diff", "run.lapse", "more.lapse", "--format", "json")
        self.assertEqual(json.loads(sampled.stdout)["certainty"], "none")

    def test_diff_refuses_two_measures_of_one_unit(self):
        self.call(LAPSE, "run", "-o", "timed.lapse", "--", program("compared"), "zones", "a", 1)
        self.assertIn("the measures differ", self.refusal("diff", "run.lapse", "timed.lapse"))

    def test_top(self):
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux"]
        script = f"cat run.lapse | LANG=C.UTF-8 {LAPSE} top - --event coffee; echo status $?; cat"
        self.call(*tmux, "new-session", "-d", "-x", 100, "-y", 30, "sh", "-c", script)
        self.addCleanup(self.call, *tmux, "kill-server")

        def see(pattern):
            wait_until(lambda: re.search(pattern, self.call(*tmux, "capture-pane", "-p").stdout))

        see(r"cups(?s:.*) 700 .*meeting")
        self.call(*tmux, "send-keys", "q")
        see("status 0")

    def test_save_and_merge_keep_all_and_pick_the_usual_one(self):
        for command in ["save", "merge"]:
            self.show(command, "-o", f"{command}.lapse")
            self.assertEqual(sums(self.report(f"{command}.lapse")), COFFEE)
            heat = self.report(f"{command}.lapse", "--event", "heat")
            self.assertEqual(sums(heat)["morning"], (None, 60, 90))

    def test_folded_has_the_shown_one(self):
        self.assertEqual(self.export("folded"), b"morning 100\nmorning;meeting 700\n")

    def test_speedscope_has_a_profile_for_each(self):
        coffee, brewing = json.loads(self.export("speedscope"))["profiles"]
        self.assertTrue(coffee["name"].endswith("coffee, in cups"), coffee["name"])
        self.assertEqual((coffee["unit"], coffee["weights"]), ("none", [100, 700]))
        self.assertEqual((brewing["unit"], brewing["weights"]), ("nanoseconds", [1000, 9000]))

    def test_pprof_and_callgrind_read_back_with_all_that_add_up(self):
        for format in ["pprof", "callgrind"]:
            with self.subTest(format):
                self.export(format)
                report = self.report("out")
                self.assertEqual((report["event"], sums(report)), ("coffee", COFFEE))
                self.assertEqual({m["name"] for m in report["measures"]}, {"coffee", "brewing"})
                brewing = self.report("out", "--event", "brewing")
                self.assertEqual(sums(brewing)["morning"], (None, 1000, 10000))
        self.assertNotIn(b"heat", gzip.decompress(self.export("pprof")))

    def test_a_maximum_is_refused_by_formats_that_add_up(self):
        for format in ["folded", "speedscope", "pprof", "callgrind"]:
            words = ["export", "run.lapse", "--event", "heat", "--format", format, "-o", "out"]
            self.assertIn("heat is a maximum", self.refusal(*words))

    def test_the_pages_documents(self):
        packed = re.findall(
            rb'octet-stream" id="(\w+)[^>]*>([^<]*)<', self.export("html", "brewing")
        )
        documents = [(name, zlib.decompress(base64.b64decode(text))) for name, text in packed]
        self.assertTrue(
            any(name == b"overview" and b'"coffee"' in text for name, text in documents)
        )
        self.assertTrue(
            any(name == b"figures" and re.search(rb"\b700\b", text) for name, text in documents)
        )


class Calls(Case):
    GATE = ["--event", "calls", "--fail-above", 5]

    def gate(self, after, status):
        return self.call(LAPSE, "diff", "before.lapse", after, *self.GATE, status=status)

    def build(self, *compiler):
        (self.folder / "app.c").write_text(
            "#include <stdlib.h>\n"
            "static void leaf(void) {}\n"
            "static void batch(int size) { while (size--) leaf(); }\n"
            "int main(int count, char **words) {\n"
            "    for (int n = atoi(words[1]), i = 0; i < n; i++) batch(100000 / n);\n"
            "}\n"
        )
        self.call(*compiler, "-O0", "-g", "app.c", "-o", "app")

    def record(self, name, batches, *options):
        return self.call(LAPSE, "run", *options, "-o", name, "--", "./app", batches).stderr

    def check_gate(self, *options):
        for name, batches in [("before", 2000), ("same", 2000), ("more", 2500)]:
            self.record(f"{name}.lapse", batches, *options)
        self.assertNotIn("warning", self.gate("same.lapse", 0).stdout)
        failures = self.gate("more.lapse", 1).stderr
        self.assertRegex(failures, r"^lapse: 'batch' grew from 2,000 to 2,500 calls, \+25.0%.*\n$")

    @not_sanitized
    def test_the_gate_with_zones(self):
        self.build(LAPSE, "cc", "cc")
        self.check_gate()
        self.record("other clock.lapse", 2000, "--clock", "os")
        self.assertNotIn("warning", self.gate("other clock.lapse", 0).stdout)

    @not_sanitized
    def test_the_gate_with_callgrind(self):
        self.build("cc")
        self.check_gate("--engine", "callgrind")

    def test_run_shows_them_and_checks_the_name_before_it_starts(self):
        words = ["--", program("compared"), "zones", "a", 7, "a", 7]
        self.assertIn("3 calls", self.call(LAPSE, "run", "--event", "calls", *words).stderr)
        for command in ["run", "hotspots"]:
            refusal = self.refusal(command, "--engine=zones", "--event=tea", "--", "touch", "ran")
            self.assertIn("time calls bytes", refusal)
            self.assertFalse((self.folder / "ran").exists())
