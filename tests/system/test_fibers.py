"""Fibers and coroutines, with hand-placed zones and with lapse cc."""

from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized
from support import not_thread_sanitized, program, sums, warnings, zones

FIBERS = program("fibers_static")


def of_tasks(count):
    """What so many tasks record in three turns each."""
    return {
        "request": (3 * count, 3 * count, 233 * count),
        "wait": (3 * count, 230 * count, 230 * count),
    }


@not_thread_sanitized
class Fibers(Case):
    def test_each_has_its_own_stack_and_is_not_charged_while_suspended(self):
        for linking in ("static", "shared"):
            report = self.profile(program(f"fibers_{linking}"), "take_turns", 2, 1)
            self.assertEqual(sums(report), of_tasks(2) | {"schedule": (1, 6000, 6000)})
            self.assertEqual(edge_calls(report)["(root)", "request"], 6)
            self.assertEqual((zones(report)["wait"]["max"], warnings(report)), (110, {}))
            self.assertIn("1 thread    2 fibers", self.ran.stderr)

    def test_very_many_are_exact_in_bounded_memory(self):
        for at_once, waves, memory in ((3000, 1, "64M"), (10, 1000, "64M"), (500, 2, "256K")):
            report = self.profile(FIBERS, "take_turns", at_once, waves, LAPSE_MEMORY=memory)
            count = at_once * waves
            self.assertEqual(sums(report), of_tasks(count) | {"schedule": (1, *[3000 * count] * 2)})
            self.assertEqual(
                (zones(report)["wait"]["min"], zones(report)["wait"]["max"]), (110, 110)
            )
            self.assertEqual(
                sum(each["count"] for each in report["threads"] if each["fiber"]), count
            )
            self.assertLess(len(report["threads"]), 800)

    def test_one_moves_between_threads_and_shows_where_it_waits(self):
        report = self.profile(FIBERS, "migrate")
        self.assertEqual(sums(report), of_tasks(1))
        self.assertEqual(
            [(each["name"], each["open"]) for each in report["threads"]],
            [("traveller", ["request", "wait"])],
        )

    def test_every_clock_counts_its_calls(self):
        for clock in ("counter", "tick", "cpu"):
            report = self.profile(FIBERS, "take_turns", 300, 1, LAPSE_CLOCK=clock)
            self.assertEqual(calls(report), {"schedule": 1, "request": 900, "wait": 900})
            self.assertLessEqual(sum(zone["self"] for zone in report["zones"]), report["elapsed"])

    def test_a_clear_or_a_fork_while_it_is_suspended_adds_no_time(self):
        report = self.profile(FIBERS, "clear_and_fork")
        self.assertEqual(sums(report), {"request": (2, 2, 122), "wait": (2, 120, 120)})
        self.assertEqual(warnings(report), {})

    def test_misuse_is_survived_and_explained(self):
        report = self.profile(FIBERS, "misuse")
        self.assertEqual(calls(report), {"own": 2, "borrowed": 2, "last": 1})
        self.assertEqual(warnings(report), {"switch-dropped": 1})
        self.assertEqual([each["open"] for each in report["threads"] if each["open"]], [])

    @not_sanitized
    def test_with_lapse_cc_a_switch_that_is_not_announced_gets_a_warning(self):
        for compiler in ("gcc", "clang"):
            self.call(LAPSE, "cc", compiler, "-O2", SOURCE / "tests/programs/fibers.c")
            report = self.profile("./a.out", "take_turns", 5, 1)
            self.assertEqual(sums(report)["wait"], of_tasks(5)["wait"])
            self.assertEqual((edge_calls(report)["wait", "yield"], warnings(report)), (15, {}))
            for clock in ("tick", "os"):
                report = self.profile("./a.out", "unannounced", 5, 1, LAPSE_CLOCK=clock)
                self.assertEqual((calls(report)["yield"], calls(report)["resume"]), (15, 15))
                self.assertIn("stack-switched", warnings(report))

    def test_the_examples_keep_their_tasks_apart(self):
        for example in ("fibers_ucontext", "fibers_coroutines"):
            report = self.profile(BUILD / "bin" / example)
            self.assertEqual(
                edge_calls(report), {("(root)", "download"): 3, ("download", "checksum"): 12}
            )
            self.assertEqual(
                sorted(each["name"] for each in report["threads"]), ["logo", "page", "style"]
            )
