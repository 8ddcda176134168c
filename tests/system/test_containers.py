"""A program in namespaces of its own, seen from outside them, or the other way round."""

import json
import os
import subprocess
import time
from pathlib import Path

from support import BUILD, LAPSE, MS, SOURCE, Case, not_sanitized, zones

SPINNER = r"""
#include <lapse.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void *spin(void *unused)
{
    LAPSE_ZONE("spin");
    for (struct timespec used = {0, 0}; used.tv_nsec < 200000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    puts("ready");
    fflush(stdout);
    getchar();
    return unused;
}

int main(void)
{
    pthread_t thread;
    LAPSE_ZONE("wait");
    pthread_create(&thread, NULL, spin, NULL);
    pthread_join(thread, NULL);
}
"""
OWN_PIDS = ["--pid", "--mount-proc"]


def shifted(seconds):
    return ["--time", f"--monotonic={seconds}"]


@not_sanitized
class Containers(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "spinner.c").write_text(SPINNER)
        library = BUILD / "lib" / "liblapse.a"
        self.call(os.environ["CC"], "-I", SOURCE / "include", "spinner.c", library, "-o", "spinner")

    def unshare(self, options):
        command = ["unshare", "--map-root-user", "--fork", "--kill-child", *options]
        if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make these namespaces")
        return command

    def start_inside(self, options, **variables):
        parent = self.start(*self.unshare(options), "./spinner", **variables)
        self.assertEqual(parent.stdout.readline(), "ready\n")
        return int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text())

    def assert_lasts_since(self, report, start_ns):
        """The program has spun for 200 ms, and nothing in it is older than the test."""
        for figure in (report["elapsed"], zones(report)["spin"]["self"]):
            self.assertTrue(190 * MS < figure < (time.monotonic_ns() - start_ns) * 1.01, figure)

    def test_the_cpu_clock_is_that_of_the_right_threads(self):
        figures = zones(self.report(self.start_inside(OWN_PIDS, LAPSE_CLOCK="cpu")))
        self.assertTrue(150 * MS < figures["spin"]["self"] < 300 * MS, figures["spin"])
        self.assertLess(figures["wait"]["self"], 50 * MS)

    def test_a_shifted_clock_in_the_program_changes_no_time(self):
        for seconds, clock in ((100, "counter"), (-5, "counter"), (100, "os"), (-5, "tick")):
            with self.subTest(seconds=seconds, clock=clock):
                start_ns = time.monotonic_ns()
                pid = self.start_inside(shifted(seconds), LAPSE_CLOCK=clock)
                self.assert_lasts_since(self.report(pid), start_ns)

    def test_a_shifted_clock_in_the_reader_changes_no_time(self):
        start_ns = time.monotonic_ns()
        self.start_inside([], LAPSE_DIR=".")
        reading = self.call(*self.unshare(shifted(100)), LAPSE, "report", ".", "--format", "json")
        self.assert_lasts_since(json.loads(reading.stdout), start_ns)

    def test_lapse_run_ticks_for_a_program_whose_clock_is_shifted(self):
        start_ns = time.monotonic_ns()
        inside = [*self.unshare(shifted(100)), "./spinner"]
        self.assert_lasts_since(self.profile(*inside, LAPSE_CLOCK="tick"), start_ns)

    def test_two_containers_with_one_pid_are_two_processes_with_their_own_ends(self):
        inside = " ".join([*self.unshare(OWN_PIDS), "./spinner"])
        report = self.profile("sh", "-c", f"{inside} & {inside}; wait")
        self.assertEqual([(p["pid"], p["state"]) for p in report["processes"]], [(1, "exited")] * 2)
        self.assertEqual(zones(report)["spin"]["calls"], 2)
