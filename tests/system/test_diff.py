"""lapse diff, and the repeated runs that it compares."""

import json
import os
import shutil

from markdown_it import MarkdownIt
from support import LAPSE, Case, not_sanitized, program, warnings, zones

COMPARED = program("compared")


class Comparing(Case):
    def record(self, output, variables=None, **ticks):
        words = [word for pair in ticks.items() for word in pair]
        self.call(LAPSE, "run", "-o", output, "--", COMPARED, "zones", *words, **(variables or {}))

    def diff(self, *options, sides=("a.lapse", "b.lapse"), status=0):
        self.ran = self.call(LAPSE, "diff", *sides, "--format", "json", *options, status=status)
        return json.loads(self.ran.stdout)

    def callgrind(self, name, **functions):
        lines = ["events: Ir"]
        for place, cost in functions.items():
            file, function = place.rsplit(":", 1)
            lines += [f"fl={file}", f"fn={function}", f"{len(name)} {cost}"]
        (self.folder / name).write_text("\n".join(lines) + "\n")


class SingleRuns(Comparing):
    def test_each_zone_has_before_after_and_change_and_the_largest_is_first(self):
        self.record("a.lapse", **{"parse": 1000, "+copy": 2000, "old": 50, "same": 7})
        self.record("b.lapse", **{"parse": 1300, "+copy": 1000, "fresh": 70, "same": 7})
        diff = self.diff()
        self.assertEqual(
            [(zone["name"], zone["verdict"]) for zone in diff["zones"]],
            [("+copy", "unknown"), ("parse", "unknown"), ("fresh", "new"), ("old", "vanished")]
            + [("all", "unknown"), ("same", "same")],
        )
        parse, copy = zones(diff)["parse"], zones(diff)["+copy"]
        self.assertEqual(
            parse["self"],
            dict(before=1000, after=1300, change=300, percent=30, low=None, high=None),
        )
        self.assertEqual(zones(diff)["all"]["total"]["change"], -680)
        self.assertEqual(zones(diff)["old"]["calls"]["change"], -1)
        self.assertAlmostEqual(copy["bandwidth"]["before"], 512e6, delta=1)
        self.assertAlmostEqual(copy["bandwidth"]["percent"], 100)
        self.assertIsNone(parse["bandwidth"]["after"])
        self.assertEqual((diff["certainty"], warnings(diff)), ("none", {"single-run": 1}))
        text = self.call(LAPSE, "diff", "a.lapse", "b.lapse").stdout
        self.assertRegex(text, r"1.00 µs → 1.30 µs +\+30.0% .* parse\n")
        self.assertIn("cannot tell a change from noise", text)

    def test_the_gate_names_large_zones_that_grew_past_it(self):
        self.record("a.lapse", big=100000, edge=10000, tiny=10)
        self.record("b.lapse", big=90000, edge=10500, tiny=500)
        self.assertEqual(self.diff("--fail-above", "5")["failures"], 0)
        diff = self.diff("--fail-above", "4.9%", "--top", "1", status=1)
        self.assertEqual([z["name"] for z in diff["zones"] if z["fails"]], ["edge"])
        self.assertRegex(self.ran.stderr, r"^lapse: 'edge' grew from 10.0 µs to 10.5 µs.*4.9%.*\n$")

    def test_the_gate_names_the_zone_that_grew_before_its_callers(self):
        for name, own, work in (("a", 2000, 100), ("b", 1000, 1000)):
            text = f"events: Ir\nfn=main\n1 {own}\n"
            text += "".join(f"cfn={callee}\ncalls=1 1\n1 {work}\n" for callee in "fg")
            (self.folder / name).write_text(f"{text}fn=f\n1 {work}\nfn=g\n1 {work}\n")
        self.diff("--fail-above", "5", sides="ab", status=1)
        *callees, caller, _ = self.ran.stderr.splitlines()
        self.assertEqual([line.endswith("in the zone itself.") for line in callees], [True] * 2)
        self.assertRegex(caller, "'main' grew .* in the zones that it calls")

    def test_a_renamed_zone_passes_and_new_work_fails(self):
        self.record("a.lapse", old=1000)
        self.record("b.lapse", renamed=1000)
        self.diff("--fail-above", "5")
        self.record("b.lapse", old=1000, more=200)
        self.diff("--fail-above", "5", status=1)
        self.assertIn("'more' is new", self.ran.stderr)

    def test_names_stay_text_in_markdown(self):
        name = "a|b <i>*x*</i> \x1b[2J @"
        self.record("a.lapse", **{name: 100})
        self.record("b.lapse", **{name: 200})
        options = ["--format", "markdown", "--fail-above", "1"]
        done = self.call(LAPSE, "diff", "a.lapse", "b.lapse", *options, status=1)
        page = MarkdownIt().enable("table").render(done.stdout)
        self.assertIn(">a|b &lt;i&gt;*x*&lt;/i&gt; \\x1b[2J @</td>", page)
        self.assertNotIn("<em>", page)
        self.assertNotIn("\x1b", done.stdout + done.stderr)

    def test_different_units_are_refused(self):
        self.record("a.lapse", work=1)
        self.record("b.lapse", variables={"LAPSE_UNIT": "steps"}, work=1)
        self.callgrind("c", **{"a.c:work": 1})
        self.assertIn("is in ns, and b.lapse in steps", self.refusal("diff", "a.lapse", "b.lapse"))
        self.assertIn("c is in instructions", self.refusal("diff", "c", "a.lapse"))

    def test_a_gate_that_could_never_fail_is_refused(self):
        self.record("a.lapse", work=1)
        for limit in ("inf", "1e999", "nan"):
            self.assertIn(limit, self.refusal("diff", "a.lapse", "a.lapse", "--fail-above", limit))

    def test_a_run_without_zones_is_refused_and_never_passes(self):
        self.record("a.lapse", work=1)
        self.call(LAPSE, "run", "--engine", "zones", "-o", "b.lapse", "--", "true")
        self.assertIn("no zones", self.refusal("diff", "a.lapse", "b.lapse", "--fail-above", "5"))


class Matching(Comparing):
    def test_instruction_counts_are_exact(self):
        self.callgrind("a", **{"x.c:f": 1000000})
        self.callgrind("bb", **{"x.c:f": 1000001})
        diff = self.diff("--fail-above", "0", sides=("a", "bb"), status=1)
        self.assertEqual((diff["certainty"], diff["warnings"]), ("exact", []))
        self.assertEqual(zones(diff)["f"]["verdict"], "slower")
        self.diff("--fail-above", "0", sides=("a", "a"))

    def test_times_in_callgrind_format_are_not_exact(self):
        self.record("a.lapse", work=1000)
        self.call(LAPSE, "export", "a.lapse", "--format", "callgrind", "-o", "exported")
        for event in ("Ticks", "sysTime", "D1mr", "Bcm"):
            (self.folder / event).write_text(f"events: {event}\nfn=f\n1 5\n")
        for name in ("exported", "Ticks", "sysTime"):
            diff = self.diff(sides=(name, name))
            self.assertEqual((diff["certainty"], warnings(diff)), ("none", {"single-run": 1}))
        for name in ("D1mr", "Bcm"):
            self.assertEqual(self.diff(sides=(name, name))["certainty"], "exact")

    def test_functions_match_by_name_and_file_in_checkouts_at_other_places(self):
        places = ["net/util.c:init", "gfx/util.c:init", "main.c:init"]
        self.callgrind(
            "a", **{f"/ci/base/{p}": 10**i for i, p in enumerate(places + ["old.c:init"])}
        )
        self.callgrind(
            "bb", **{f"/head/{p}": 2 * 10**i for i, p in enumerate(places + ["gold.c:init"])}
        )
        found = {
            zone["file"]: (zone["self"]["before"], zone["self"]["after"])
            for zone in self.diff(sides=("a", "bb"))["zones"]
        }
        self.assertEqual(
            found,
            {
                "/head/net/util.c": (1, 2),
                "/head/gfx/util.c": (10, 20),
                "/head/main.c": (100, 200),
                "/ci/base/old.c": (1000, 0),
                "/head/gold.c": (0, 2000),
            },
        )

    def test_functions_without_debug_info_match_in_a_binary_of_another_name(self):
        for side, cost in (("a", 10), ("b", 20)):
            text = f"events: Ir\nob=/app-{side}\nfn=main\n0 500\nfn=work\n0 {cost}\n"
            text += f"fn=init\n0 1\nob=/plugin-{side}\nfn=init\n0 2\n"
            (self.folder / side).write_text(text)
        diff = self.diff("--fail-above", "5", sides="ab", status=1)
        verdicts = [("init", "new")] * 2 + [("init", "vanished")] * 2
        verdicts += [("main", "same"), ("work", "slower")]
        self.assertEqual(sorted((z["name"], z["verdict"]) for z in diff["zones"]), verdicts)

    def test_a_profile_matches_its_own_export(self):
        self.record("a.lapse", work=10)
        self.call(LAPSE, "export", "a.lapse", "--format", "callgrind", "-o", "b")
        diff = self.diff(sides=("a.lapse", "b"))
        self.assertEqual([zone["verdict"] for zone in diff["zones"]], ["same"] * 2)

    def test_the_gate_tells_apart_files_of_one_name(self):
        places = ["net/util.c:init", "gfx/util.c:init", "src/main.c:init"]
        self.callgrind("a", **dict(zip(places, (10, 10, 10))))
        self.callgrind("b", **dict(zip(places, (10, 30, 20))))
        self.diff("--fail-above", "5", sides="ab", status=1)
        named = [line.split("'")[1] for line in self.ran.stderr.splitlines()[:-1]]
        self.assertEqual(named, ["init (gfx/util.c:1)", "init (main.c:1)"])

    @not_sanitized
    def test_a_function_that_moved_to_another_line_and_address_matches(self):
        work = '__attribute__((noinline)) void work(void) { __asm__ volatile(""); }\n'
        for name, above, body in (
            ("a", "", "work();"),
            ("b", "void f(void) {}\n\n", "work();" * 3),
        ):
            (self.folder / name).mkdir()
            (self.folder / name / "m.c").write_text(f"{above}{work}int main(void) {{ {body} }}")
            self.call(LAPSE, "cc", os.environ["CC"], "-O1", f"{name}/m.c", "-o", f"{name}/m")
            self.call(LAPSE, "run", "-o", f"{name}.lapse", "--", f"{name}/m")
        diff = self.diff()
        self.assertEqual(len(diff["zones"]), 2)
        self.assertEqual(zones(diff)["work"]["calls"]["change"], 2)


class RepeatedRuns(Comparing):
    def test_a_change_is_told_from_noise(self):
        for jitter in (-200, 100, 0, 200, -100):
            self.record("a/", steady=10000 + jitter // 10, shaky=2000 + jitter)
            self.record("b/", steady=11500 + jitter // 10, shaky=2200 + jitter)
        diff = self.diff("--fail-above", "5", sides="ab", status=1)
        steady, shaky = zones(diff)["steady"], zones(diff)["shaky"]
        self.assertEqual((diff["certainty"], diff["before"]["runs"]), ("interval", 5))
        self.assertEqual((steady["verdict"], steady["fails"]), ("slower", True))
        self.assertEqual((shaky["verdict"], shaky["fails"]), ("noise", False))
        self.assertTrue(1400 < steady["total"]["low"] < 1500 < steady["total"]["high"] < 1600)
        self.assertTrue(shaky["total"]["low"] < 0 < shaky["total"]["change"])
        self.assertEqual(zones(self.diff(sides="ba"))["steady"]["verdict"], "faster")
        self.assertEqual(diff["doubts"], 1)
        text = self.call(LAPSE, "diff", "a", "b", "--fail-above", "20").stdout
        self.assertIn("The gate passes: nothing has surely grown by more than 20%.\n", text)

    def test_more_zones_widen_the_interval(self):
        widths = []
        for name, others in (("few", {}), ("many", {f"z{i}": 1000 for i in range(20)})):
            for jitter in (0, 10, 20):
                self.record(f"{name}/", work=1000 + jitter, **others)
            widths.append(zones(self.diff(sides=(name, name)))["work"]["total"]["high"])
        self.assertGreater(widths[1], 1.5 * widths[0])

    def test_copies_of_one_run_are_a_single_run(self):
        self.record("a/", work=10)
        shutil.copy(next((self.folder / "a").iterdir()), self.folder / "a" / "copy.lapse")
        self.assertEqual(self.diff(sides="aa")["certainty"], "none")

    def test_the_parts_of_one_run_must_be_merged_first(self):
        for name in ("ranks", "forks", "together"):
            (self.folder / name).mkdir()
        for rank in (0, 1):
            self.call(COMPARED, "zones", LAPSE_DIR="ranks", PMI_RANK=rank)
        self.call(COMPARED, "forks", LAPSE_DIR="forks")
        for _ in range(2):
            self.start_obeying("real clock", LAPSE_DIR="together")
        for name, reason in (("ranks", "ranks"), ("forks", "forked"), ("together", "same time")):
            self.assertRegex(self.refusal("diff", name, name), f"(?s){reason}.*lapse merge")

    def test_merged_jobs_are_repeats_whichever_rank_started_first(self):
        (self.folder / "jobs").mkdir()
        for job, ranks in (("a", (0, 1)), ("b", (1, 0))):
            for rank in ranks:
                self.record(f"{job}/", variables={"PMI_RANK": rank}, work=10 + rank)
            self.call(LAPSE, "merge", "-o", f"jobs/{job}.lapse", job)
        diff = self.diff(sides=("jobs", "jobs"))
        self.assertEqual((diff["after"]["runs"], diff["total"]["after"]), (2, 21))

    def test_runs_are_repeats_whichever_program_started_first(self):
        (self.folder / "other").symlink_to(COMPARED)
        for first, second in ((COMPARED, "./other"), ("./other", COMPARED)):
            self.call(LAPSE, "run", "-o", "a/", "sh", "-c", f"{first} zones; {second} zones")
        self.assertEqual(self.diff(sides="aa")["after"]["runs"], 2)
