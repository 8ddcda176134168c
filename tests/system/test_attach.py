"""ps, report, save and ctl on a running process."""

import json
import os
import shutil
import signal
import struct
import time
from pathlib import Path

from support import (
    FRAMES,
    LAPSE,
    MS,
    SANITIZED,
    Case,
    calls,
    needs_root,
    not_sanitized,
    sums,
    wait_until,
    zones,
)

NOBODY = 65534


class Attaching(Case):
    def start_reader(self, pid):
        """Returns once it has taken its first reading, and sleeps until the end of its stretch."""
        reader = self.start(LAPSE, "report", pid, "--for", "1h", "--format", "json")
        wait_until(lambda: "lapse-profile" in Path(f"/proc/{reader.pid}/maps").read_text())
        wait_until(lambda: "(lapse) S " in Path(f"/proc/{reader.pid}/stat").read_text())
        return reader

    def test_ps_lists_it_and_not_its_readers(self):
        pid = self.start_obeying()
        self.tell("frame 2")
        reader = self.start_reader(pid)
        listing = self.call(LAPSE, "ps").stdout
        self.assertRegex(
            listing, rf"(?m)^ *{pid} +10.0 ms +2 +5 +1  supplied  on +\S+ obeys own clock$"
        )
        self.assertNotIn(f" {reader.pid} ", listing)

    def test_a_hung_process_shows_where_it_is_and_for_how_long(self):
        for variables in ({}, {"LAPSE_DIR": "."}, {"LAPSE_CLOCK": "tick"}):
            pid = self.start_obeying("real clock", **variables)
            self.host.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            report = self.report(pid)
            self.assertEqual(report["processes"][0]["state"], "running")
            self.assertEqual(
                [t["open"] for t in report["threads"]], [["session"], ["wait for disk"]]
            )
            self.assertTrue(100 * MS < report["threads"][1]["open_for"][0] <= report["elapsed"])
        self.assertRegex(
            self.call(LAPSE, "report", pid).stdout,
            r'"loader", and for how long:\n +\S+ m?s  wait for disk',
        )

    def test_the_process_needs_no_thread_or_socket(self):
        pid = self.start_obeying("real clock")
        self.call(LAPSE, "ctl", pid, "clear")
        self.assertEqual(calls(self.report(pid)), {"session": 0, "wait for disk": 0})
        self.assertLessEqual(len(os.listdir(f"/proc/{pid}/task")), 3 if SANITIZED else 2)
        targets = [os.readlink(entry) for entry in os.scandir(f"/proc/{pid}/fd")]
        self.assertEqual(
            [t for t in targets if "pipe" not in t], ["/memfd:lapse-profile (deleted)"]
        )

    def test_save_and_print_give_the_same_figures(self):
        pid = self.start_obeying()
        self.tell("frame 2", "frame 5")
        self.call(LAPSE, "save", pid, "-o", "run.lapse")
        self.assertEqual(self.report(), self.report(pid))
        self.assertEqual(self.report("run.lapse", "--frame=1"), self.report(pid, "--frame=1"))
        self.assertEqual(
            self.call(LAPSE, "ctl", pid, "print").stdout, self.call(LAPSE, "report", pid).stdout
        )
        self.assertIn("-o FILE", self.refusal("save", pid))

    def test_off_on_and_clear(self):
        (self.folder / "ticker").write_bytes(bytes(4096))

        def control(action):
            self.call(LAPSE, "ctl", pid, action)
            # With the tick clock, the process notices at the next tick.
            with open(self.folder / "ticker", "r+b") as page:
                page.write(struct.pack("Q", time.monotonic_ns()))

        for clock, variables in (
            ("own clock", {}),
            ("real clock", {}),
            ("real clock", {"LAPSE_CLOCK": "tick", "LAPSE_TICKER": "ticker"}),
        ):
            pid = self.start_obeying(clock, **variables)
            for order, action in (
                ("call before", "off"),
                ("call during", "on"),
                ("call after", "print"),
            ):
                self.tell(order, "frame 1")
                control(action)
            report = self.report(pid)
            self.assertEqual(
                [calls(report).get(name) for name in ("before", "during", "after")], [1, None, 1]
            )
            self.assertEqual(report["frames"]["count"], 2)
            control("clear")
            self.tell("call anew")
            report = self.report(pid)
            self.assertEqual(
                (calls(report), report["frames"]["count"]),
                ({"session": 0, "wait for disk": 0, "anew": 1}, 0),
            )

    def test_time_while_off_goes_to_no_zone_even_with_a_supplied_clock(self):
        pid = self.start_obeying()
        self.tell("call before")
        self.call(LAPSE, "ctl", pid, "off")
        self.tell("wait 5000")
        self.call(LAPSE, "ctl", pid, "on")
        self.tell("call after")
        self.assertEqual(sums(self.report(pid))["session"], (1, 0, 2 * MS))

    def test_a_stopped_process_is_switched_at_once(self):
        pid = self.start_obeying("real clock")
        self.host.send_signal(signal.SIGSTOP)
        self.call(LAPSE, "ctl", pid, "off")
        first, second = self.report(pid), self.report(pid)
        self.assertAlmostEqual(
            zones(first)["session"]["self"] / zones(second)["session"]["self"], 1, delta=0.001
        )
        self.assertFalse(second["processes"][0]["recording"])

    def test_for_lasts_that_long_and_clears_nothing(self):
        pid = self.start_obeying("real clock")
        self.tell("call before")
        time.sleep(0.3)
        stretch, whole = self.report(pid, "--for", "200ms"), self.report(pid)
        self.assertTrue(200 * MS <= stretch["elapsed"] < whole["elapsed"] - 300 * MS)
        self.assertEqual((calls(stretch).get("before"), calls(whole)["before"]), (None, 1))

    def test_for_has_the_figures_of_its_stretch_and_ends_with_the_process(self):
        pid = self.start_obeying()
        self.tell(*["frame 40"] * 3)
        reader = self.start_reader(pid)
        self.tell("frame 2", "frame 2")
        self.host.stdin.close()
        report = json.load(reader.stdout)
        self.assertEqual((sums(report)["ai"], report["elapsed"]), ((2, 4 * MS, 4 * MS), 20 * MS))
        self.assertAlmostEqual(zones(report)["ai"]["p50"] / MS, 2, delta=0.1)
        self.assertEqual(report["warnings"], [])

    def test_for_keeps_a_counters_last_value_within_its_extremes(self):
        host = self.start(FRAMES, "counts")
        host.stdout.readline()
        (counter,) = self.report(host.pid, "--for", "50ms")["counters"]
        self.assertTrue(counter["max"] is None or counter["max"] >= counter["last"], counter)

    def test_a_reader_that_stops_or_dies_changes_nothing(self):
        pid = self.start_obeying()
        for cause in (signal.SIGSTOP, signal.SIGKILL):
            self.start_reader(pid).send_signal(cause)
            self.tell(*["frame 1"] * 50)
        self.assertEqual(self.report(pid)["frames"]["count"], 100)


class Refusals(Case):
    def test_a_process_without_lapse_and_a_dead_one(self):
        other = self.start("sleep", "60")
        commands = (
            ["report", other.pid],
            ["ctl", other.pid, "on"],
            ["save", other.pid, "-o", "x"],
            ["top", other.pid],
        )
        self.assertRegex(self.refusal(*commands[1]), r"\(sleep\) has no profile.*\n.*lapse ps")
        other.kill()
        wait_until(lambda: "has ended" in self.refusal(*commands[1]))
        other.wait()
        for command in commands:
            self.assertIn("is not running", self.refusal(*command))

    def test_wrong_arguments(self):
        self.assertIn("not a process id", self.refusal("ctl", "nginx", "on"))
        self.assertIn("on|off|clear|print", self.refusal("ctl", 1, "stop"))

    def as_nobody(self, *arguments, status):
        self.folder.chmod(0o755)
        shutil.copy(LAPSE, self.folder)
        return self.call("./lapse", *arguments, status=status, before=lambda: os.setuid(NOBODY))

    @needs_root
    @not_sanitized
    def test_another_users_process(self):
        pid = self.start_obeying()
        self.assertIn("belongs to another user", self.as_nobody("report", pid, status=2).stderr)
        self.assertNotIn(str(pid), self.as_nobody("ps", status=0).stdout)

    @needs_root
    def test_root_reaches_a_process_that_closed_its_descriptors(self):
        pid = self.start_obeying()
        self.tell("close", "call later")
        self.assertEqual(calls(self.report(pid))["later"], 1)
