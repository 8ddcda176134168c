"""What reports, `diff` and `doctor` say about sampled figures."""

import json
import random
from collections import Counter

from support import LAPSE, Case, warnings

SHARES = {"parse": 50, "hash": 30, "sort": 15, "log": 2} | {f"rare{i}": 0.03 for i in range(100)}


class Notices(Case):
    def folded(self, samples):
        (self.folder / "stacks").write_text(f"main;work {samples}\n")
        return self.report("stacks")

    def test_too_few_samples_are_called_that(self):
        (warning,) = self.folded(99)["warnings"]
        self.assertEqual(warning["code"], "few-samples")
        self.assertRegex(warning["text"], "^99 samples are too few to rank.*more work")
        self.assertEqual(warnings(self.folded(100)), {})

    def test_a_short_list_by_self_time_is_not_padded_with_callers(self):
        self.assertEqual(len(self.folded(100)["zones"]), 2)
        for options, names in (([], ["work"]), (["--sort", "total"], ["main", "work"])):
            listed = self.report("stacks", "--top", 20, *options)["zones"]
            self.assertEqual(sorted(zone["name"] for zone in listed), names)

    def test_a_program_that_exits_at_once_has_too_few_samples(self):
        codes = warnings(self.profile("true"))
        self.assertNotIn("no-zones", codes)
        self.assertTrue({"few-samples", "mostly-waiting"} & set(codes), codes)

    def test_the_lapse_command_is_sampled_like_any_program(self):
        codes = warnings(self.profile(LAPSE, "--version"))
        self.assertNotIn("no-zones", codes)
        self.assertIn("engine: sample", self.ran.stderr)

    def test_a_program_that_waits_is_said_to(self):
        self.assertIn("mostly-waiting", warnings(self.profile("sleep", "0.5")))
        self.assertRegex(self.ran.stderr, "no CPU time, .* because it was waiting")

    def test_a_program_without_zones_is_pointed_to_the_sampler(self):
        done = self.call(LAPSE, "run", "--engine", "zones", "--", "true")
        self.assertRegex(done.stderr, r"`--engine sample`.*\[no-zones\]")

    def test_doctor_names_the_way_that_a_run_takes(self):
        text = self.call(LAPSE, "doctor").stdout
        by_signal = "sampled-by-signal" in warnings(self.profile("true"))
        self.assertIn("by a timer's signal" if by_signal else "by perf_event_open.\n", text)
        for row in ("events", "kernel", "attaching"):
            self.assertRegex(text, rf"\n  {row} +(yes |no .*\n    fix: )")


class Comparing(Case):
    def setUp(self):
        super().setUp()
        self.chance = random.Random(1)

    def draw(self, name, samples=2000, **weights):
        """A run of SHARES, as a sampler sees it. More weight makes the run longer."""
        shares = SHARES | weights
        count = round(samples * sum(shares.values()) / sum(SHARES.values()))
        counts = Counter(self.chance.choices(list(shares), list(shares.values()), k=count))
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"main;{zone} {n}\n" for zone, n in counts.items()))

    def gate(self, status=0, limit=5):
        command = [LAPSE, "diff", "before", "after", "--fail-above", limit, "--format", "json"]
        rows = json.loads(self.call(*command, status=status).stdout)["zones"]
        return {row["name"]: row for row in rows}

    def test_the_noise_of_one_run_a_side_is_no_change(self):
        for samples in (20, 200, 2000) * 4:
            self.draw("before", samples)
            self.draw("after", samples)
            self.assertLessEqual(
                {row["verdict"] for row in self.gate().values()}, {"noise", "same"}
            )

    def test_a_slowdown_past_that_noise_fails(self):
        self.draw("before")
        self.draw("after", hash=50)
        rows = self.gate(status=1)
        self.assertEqual([rows[name]["fails"] for name in ("hash", "parse")], [True, False])

    def test_repeated_runs_show_a_smaller_slowdown(self):
        for weight, status, verdict in ((30, 0, "noise"), (35, 1, "slower")):
            for run in range(10):
                self.draw(f"before/{run}")
                self.draw(f"after/{run}", hash=weight)
            self.assertEqual(self.gate(status)["hash"]["verdict"], verdict)

    def test_runs_that_agree_by_luck_prove_nothing(self):
        for side, count in (("before", 2), ("after", 3)):
            (self.folder / side).mkdir()
            for run in range(3):
                (self.folder / side / str(run)).write_text(f"main;a 100\nmain;b {count}\n")
        self.assertEqual(self.gate()["b"]["verdict"], "noise")

    def test_added_rows_fail_only_through_the_whole(self):
        (self.folder / "before").write_text("main 10000\n(unsampled) 10\n")
        (self.folder / "after").write_text("main 9500\n(unsampled) 510\n")
        self.gate()
        (self.folder / "after").write_text("main 10000\n(unsampled) 5000\n")
        self.assertFalse(self.gate(status=1)["(unsampled)"]["fails"])

    def test_only_many_lost_samples_stop_the_gate(self):
        sample = "app  7/7  1.000000001:  1000 cpu-clock:  1040 main+0x1 (/no/such)\n"
        perf = self.folder / "perf"
        perf.write_text('#!/bin/sh\n[ "$1" != script ] || cat script\n')
        perf.chmod(0o755)
        (self.folder / "perf.data").write_bytes(b"PERFILE2" + bytes(96))
        for lost, status in ((5, 0), (50, 2)):
            loss = f"app  7/7  1.000000001: PERF_RECORD_LOST lost {lost}\n"
            (self.folder / "script").write_text(1000 * sample + loss)
            command = [LAPSE, "diff", "perf.data", "perf.data", "--fail-above", 5]
            done = self.call(*command, status=status, PATH=f"{self.folder}:/usr/bin:/bin")
            self.assertIn("samples-lost", done.stdout + done.stderr)

    def test_a_stripped_program_matches_itself_and_fails_when_it_does_more(self):
        (self.folder / "app.c").write_text(
            """#include <stdlib.h>
            #include <time.h>
            __attribute__((noinline)) static void work(void) {
                for (volatile int i = 0; i < 1000000; i++) {}
            }
            int main(int count, char **words) {
                while (clock() < atoi(words[1]) * 1000) work();
            }"""
        )
        self.call("gcc", "-O1", "-s", "app.c", "-o", "app")
        for side, ms in (("before", 80), ("after", 80), ("slow", 160)):
            self.call(LAPSE, "run", "--repeat", 4, "--warm-up", 0, "-o", f"{side}/", "./app", ms)
        largest = max(self.gate(limit=30).values(), key=lambda row: row["self"]["before"])
        self.assertRegex(largest["name"], r"^app\+0x")
        self.assertGreater(largest["self"]["after"], largest["self"]["before"] / 2)
        done = self.call(LAPSE, "diff", "before", "slow", "--fail-above", 30, status=1)
        self.assertIn("the whole grew", done.stderr)
