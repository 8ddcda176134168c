"""Where a sampled program waits, for which locks, and who holds them."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

from counting import Counted, built
from support import LAPSE, SOURCE, needs_root, warnings, zones

BUILT = tempfile.TemporaryDirectory()
AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups".split()


@functools.cache
def waiting(*flags):
    Path(BUILT.name).chmod(0o755)
    output = Path(BUILT.name) / f"waiting{''.join(flags)}"
    source = SOURCE / "tests/programs/waiting.cpp"
    subprocess.run([os.environ["CXX"], "-O2", *flags, "-pthread", source, "-o", output], check=True)
    return output


def shares(parts, whole):
    found = {}
    for part in parts:
        for name in part["functions"][:1]:
            found[name] = found.get(name, 0) + part["time"] / whole
    return found


class Waiting(Counted):
    def own_times(self):
        return {name: int(ns) for name, ns in map(str.split, self.ran.stdout.splitlines())}

    def test_each_wait_has_its_kind_its_path_and_its_time(self):
        kinds = {
            "nap": "sleep",
            "read_pipe": "pipe",
            "read_socket": "network",
            "reap": "child",
            "await_end": "condition",
        }
        ways = [([], []), (["-O0"], []), (["-fno-omit-frame-pointer"], [])]
        for flags, wrapper in [*ways, ([], [built("../deny_perf.c")])]:
            with self.subTest(flags=flags, wrapper=wrapper):
                report = self.count(waiting(*flags), "each-way", 250, wrapper=wrapper)
                found = zones(self.report("run.lapse", "--event", "wait"))
                for name, ns in self.own_times().items():
                    self.assertAlmostEqual(found[name]["total"], ns, delta=ns / 2, msg=name)
                    sites = [wait for wait in report["waits"] if name in wait["functions"]]
                    self.assertEqual(max(sites, key=lambda wait: wait["time"])["for"], kinds[name])
                self.assertGreater(found["main"]["total"], 0.9 * sum(self.own_times().values()))

    def test_wall_is_cpu_and_wait(self):
        self.count(waiting(), "contend", 300, 2000)
        cpu, wait, wall, lock, held = (
            sum(zone["self"] for zone in self.report("run.lapse", "--event", event)["zones"])
            for event in ("cpu", "wait", "wall", "lock", "held")
        )
        self.assertEqual(wall, cpu + wait)
        self.assertAlmostEqual(lock, held, delta=lock / 20)
        self.assertLess(lock, wait / 4, "idle threads wait for no lock")

    def test_a_sleeping_script_explains_itself(self):
        self.count("/usr/bin/python3", "-c", "import time; time.sleep(1)")
        self.assertIn("The run mostly waited", self.ran.stderr)
        self.assertRegex(
            self.ran.stderr, r"held up:\n(.*\n)*.* sleeping in (clock_nanosleep|select)"
        )

    def test_a_lock_has_its_name_its_waiter_and_its_holders(self):
        lock = self.count(waiting(), "contend", 1500, 20_000)["locks"][0]
        own = self.own_times()
        self.assertEqual(lock["name"], "table_lock")
        self.assertGreater(shares(lock["waiters"], lock["time"])["look_up"], 0.9)
        holders = shares(lock["holders"], lock["time"])
        for name in "hold_asleep", "hold_busy":
            self.assertAlmostEqual(holders[name], own[name] / own["look_up"], delta=0.2, msg=name)
        self.assertLess(holders.get("work_outside", 0), 0.05)
        held_up, idle = self.ran.stderr.split("held up:")[1].split("idle, waiting")
        self.assertIn("look_up", held_up)
        self.assertIn("await_work", idle)

    def test_a_read_write_lock_has_only_waiters_and_a_local_one_no_name(self):
        locks = {lock["name"]: lock for lock in self.count(waiting(), "keep-out", 500)["locks"]}
        self.assertEqual(locks["shared_lock"]["holders"], [])
        self.assertEqual(locks["shared_lock"]["waiters"][0]["functions"][0], "read_shared")
        self.assertEqual(locks[None]["waiters"][0]["functions"][0], "take_unnamed")
        self.assertEqual(locks[None]["holders"][0]["functions"][0], "nap")
        self.assertEqual(self.report()["deadlocked"], [])

    def attach(self, pid, *options):
        command = [LAPSE, "report", str(pid), "--for", "1s", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        if "denies perf_event_open" in done.stderr:
            self.skipTest("perf_event_open is denied")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_a_deadlock_is_named(self):
        host = self.start(waiting(), "deadlock", 0)
        host.stdout.readline()
        report = json.loads(self.attach(host.pid, "--format", "json"))
        first, second = sorted(report["deadlocked"], key=lambda wait: wait["name"])
        self.assertEqual((first["name"], second["name"]), ("first_lock", "second_lock"))
        self.assertEqual((first["tid"], first["holder_tid"]), (second["holder_tid"], second["tid"]))
        self.assertIn(
            f'thread {second["tid"]} "forward" is deadlocked: it waits in take_both for '
            f'second_lock, which thread {first["tid"]} holds.',
            self.attach(host.pid),
        )

    @needs_root
    def test_a_process_that_may_not_be_read_has_unknown_waits(self):
        self.folder.chmod(0o777)
        self.call("cp", LAPSE, ".")
        command = ["./lapse", "run", "--calls", "none", "-o", "run.lapse", waiting(), "hidden", 300]
        self.call(*AS_NOBODY, *command)
        self.assertIn("waits-unknown", warnings(self.report()))
        found = zones(self.report("run.lapse", "--event", "wait"))
        self.assertGreater(found["(unsampled)"]["self"], 150_000_000)
