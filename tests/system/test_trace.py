"""`lapse run --trace` keeps every call of a run, in a file that is a SOURCE like any other."""

import json
import os
import resource
import signal
import subprocess
from collections import Counter

from support import (
    LAPSE,
    MS,
    SOURCE,
    Case,
    calls,
    not_sanitized,
    program,
    sums,
    wait_until,
)

TRACED = program("traced")
TRACE = [LAPSE, "run", "--trace", "-o", "run.lapse"]
SAMPLE = SOURCE / "tests/samples/trace-v1.lapse"
KILLED = 128 + signal.SIGKILL


def ns(us):
    return round(us * 1000)


def of_kind(events, category):
    return [event for event in events if event["cat"] == category]


def calls_in(events):
    return Counter(event["name"] for event in of_kind(events, "zone"))


class TraceCase(Case):
    def trace(self, *arguments, options=(), **keywords):
        self.ran = self.call(*TRACE, *options, "--", TRACED, *arguments, **keywords)
        return self.report()

    def events(self, source="run.lapse"):
        self.exported = self.call(LAPSE, "export", source, "--format", "chrome", "-o", "-")
        return json.loads(self.exported.stdout)["traceEvents"]

    def start_traced(self, **variables):
        self.host = self.start(*TRACE, "--", TRACED, "obeys", **variables)
        self.pid = int(self.host.stdout.readline())

    def await_requests(self, count):
        """Until the file itself has them."""

        def has_them():
            command = [LAPSE, "report", self.folder / "run.lapse", "--format", "json"]
            done = subprocess.run(command, capture_output=True)
            return done.returncode == 0 and calls(json.loads(done.stdout)).get("request") == count

        wait_until(has_them)

    def finish(self, status=0):
        _, errors = self.host.communicate()
        self.assertEqual(self.host.returncode, status, errors)
        return errors


class WholeRuns(TraceCase):
    def test_every_call_is_kept_with_its_time_and_label_though_the_ring_wraps(self):
        self.start_traced(LAPSE_TIMELINE="1M")
        for batch in range(1, 4):
            self.tell(8000)
            self.await_requests(batch * 8000)
        self.assertNotIn("warning", self.finish())
        events = self.events()
        expected = [("serve", 0, 2_400_000, {})]
        for id in range(24_000):
            label = {"text": f"GET /item/{id}", "value": id}
            expected += [("request", id * 100, 100, label), ("parse", id * 100 + 10, 20, {})]
            expected += [("query", id * 100 + 30, 70, {})]
        found = [(e["name"], ns(e["ts"]), ns(e["dur"]), e["args"]) for e in of_kind(events, "zone")]
        self.assertTrue(found == expected)
        self.assertEqual(
            [(e["ph"], e["name"], ns(e["ts"])) for e in of_kind(events, "message")],
            [("i", f"batch {i}", i * 100_000 + 100) for i in range(24)],
        )
        self.assertEqual(
            [event["args"]["value"] for event in of_kind(events, "counter")],
            list(range(0, 24_000, 1000)),
        )

    def test_it_has_the_sums_of_an_ordinary_run_in_every_command(self):
        plain = self.profile(TRACED, "game", 50)
        (self.folder / "run.lapse").rename(self.folder / "plain.lapse")
        traced = self.trace("game", 50)
        for key in ("zones", "edges", "elapsed", "counters", "frames", "frame_sets"):
            self.assertEqual(traced[key], plain[key], key)
        self.call(LAPSE, "diff", "plain.lapse", "run.lapse")
        folded = [
            self.call(LAPSE, "export", name, "--format", "folded", "-o", "-").stdout
            for name in ("plain.lapse", "run.lapse")
        ]
        self.assertEqual(*folded)
        piped = self.call("sh", "-c", f"gzip <run.lapse | {LAPSE} report - --format json").stdout
        self.assertEqual(sums(json.loads(piped)), sums(plain))

    def test_threads_a_fiber_and_a_child_are_all_there(self):
        report = self.trace("family")
        events = self.events()
        self.assertEqual(calls_in(events), calls(report))
        self.assertEqual(calls(report)["outer"], 60_000)
        tracks = {e["name"]: (e["pid"], e["tid"]) for e in of_kind(events, "zone")}
        names = ("first", "left", "right", "child", "in fiber")
        self.assertEqual(len({tracks[name] for name in names}), len(names))
        self.assertNotEqual(tracks["child"][0], tracks["first"][0])

    def test_a_script_gives_the_zones_of_its_programs(self):
        self.call(*TRACE, "--", "sh", "-c", f"{TRACED} server 3 -1; {TRACED} server 4 -1")
        self.assertEqual(calls_in(self.events())["request"], 7)
        self.assertEqual(self.report()["engine"], "zones")

    def test_frames_outlast_the_history(self):
        self.start_traced()
        for batch in (1, 2):
            self.tell("play")
            self.await_requests(batch * 700)
        self.finish()
        frames = of_kind(self.events(), "frame")
        self.assertEqual(sorted(Counter(e["tid"] for e in frames).values()), [700, 1400])
        self.assertEqual([e["args"]["frames ago"] for e in frames[:1400]], [*range(1400)][::-1])
        self.assertEqual([ns(e["dur"]) for e in frames[:1400]], [112 + i % 7 for i in range(1400)])

    def test_a_clear_empties_it(self):
        self.start_traced()
        self.tell(10)
        self.await_requests(10)
        self.tell("clear", 2)
        self.finish()
        requests = [event for event in self.events() if event["name"] == "request"]
        self.assertEqual(
            [(e["args"]["value"], ns(e["ts"])) for e in requests], [(10, 0), (11, 100)]
        )

    def test_speedscope_gets_every_call_too(self):
        self.trace("server", 6000, -1)
        command = [LAPSE, "export", "run.lapse", "--format", "speedscope", "--timeline", "-o", "-"]
        (profile,) = json.loads(self.call(*command).stdout)["profiles"]
        times = [event["at"] for event in profile["events"]]
        self.assertEqual((len(times), times), (2 * 18_001, sorted(times)))


class SlowCalls(TraceCase):
    def test_one_request_is_found_by_its_id_with_or_without_a_limit(self):
        for options, count in (([], 8), (["--slow", "request=20ms"], 1)):
            report = self.trace("server", 100_000, 31337, options=options)
            call = report["slow_calls"][0]
            self.assertEqual(len(report["slow_calls"]), count)
            self.assertEqual((call["text"], call["value"]), ("GET /item/31337", 31337))
            self.assertEqual(sums(call)["query"], (1, 30 * MS, 30 * MS))
            self.assertEqual(sums(call)["request"], (1, 10, 30 * MS + 30))
            self.assertIn('request  "GET /item/31337"  31337', self.ran.stderr)

    def test_without_labels_they_are_of_the_outermost_zone_that_repeats(self):
        slow = self.trace("family")["slow_calls"]
        self.assertEqual([call["name"] for call in slow], ["outer"] * 8)

    def test_any_zone_can_be_asked_for_afterwards(self):
        self.trace("server", 100, 31)
        slow = self.report("run.lapse", "--view", "slow", "--zone", "query")["slow_calls"]
        self.assertEqual([call["duration"] for call in slow], [30 * MS] + [70] * 7)


class Losses(TraceCase):
    def test_what_lapse_misses_is_counted_and_kept_as_a_gap(self):
        self.start_traced(LAPSE_TIMELINE="64K")
        self.tell(100)
        self.await_requests(100)
        self.host.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.host.pid, os.WSTOPPED)
        self.tell(5000)
        self.host.send_signal(signal.SIGCONT)
        errors = self.finish()
        events = self.events()
        (gap,) = of_kind(events, "gap")
        lost = gap["args"]["lost"]
        self.assertEqual(lost + len(of_kind(events, "zone")), 3 * 5100 + 1)
        self.assertEqual(calls(self.report())["request"], 5100)
        self.assertIn(f"lost {lost:,} calls in 1 gap", errors)
        self.assertIn(f"lost {lost:,} calls in 1 gap", self.exported.stderr)
        self.assertEqual(ns(gap["ts"]), 10_000)
        self.assertAlmostEqual(ns(gap["dur"]), lost * 100 / 3, delta=100)

    def test_a_killed_program_leaves_its_last_call_and_its_open_ones(self):
        self.trace("obeys", input="10\ndie\n", status=KILLED)
        zones = of_kind(self.events(), "zone")
        self.assertEqual(
            [(e["name"], ns(e["ts"]), e["args"]) for e in (zones[0], *zones[-2:])],
            [
                ("serve", 0, {"open": True}),
                ("request", 1000, {"text": "the last", "open": True}),
                ("parse", 1005, {}),
            ],
        )

    def test_a_killed_lapse_leaves_a_file_that_opens(self):
        self.start_traced(LAPSE_DIR=self.folder)
        self.tell(7000)
        self.await_requests(7000)
        self.host.kill()
        self.tell(5)
        self.finish(-signal.SIGKILL)
        self.assertEqual(calls_in(self.events()), calls(self.report()))
        self.assertEqual(calls(self.report())["request"], 7000)
        self.assertIn("run.lapse has no end", self.exported.stderr)

    @not_sanitized
    def test_a_full_disk_is_an_error_and_keeps_what_was_written(self):
        self.start_traced(LAPSE_DIR=self.folder)
        self.tell(100)
        self.await_requests(100)
        self.tell(100)
        self.await_requests(200)
        size = (self.folder / "run.lapse").stat().st_size
        resource.prlimit(self.host.pid, resource.RLIMIT_FSIZE, (size + 100, size + 100))
        self.tell(20_000)
        self.assertIn("cannot save all of the trace 'run.lapse': File too large", self.finish(2))
        events = self.events()
        self.assertEqual(calls_in(events)["request"], 200)
        self.assertEqual([e["args"]["lost"] for e in of_kind(events, "gap")], [60_001])
        self.assertEqual(calls(self.report())["request"], 20_200)

    def test_a_copy_says_that_it_has_no_trace(self):
        report = self.trace("server", 10, 3)
        for command in ("save", "merge"):
            done = self.call(LAPSE, command, "run.lapse", "-o", "copy.lapse")
            self.assertIn("not its whole trace", done.stderr)
            self.assertEqual(sums(self.report("copy.lapse")), sums(report))
            self.assertEqual(calls_in(self.events("copy.lapse")), calls(report))


class Refusals(TraceCase):
    def test_each_says_what_to_do(self):
        (self.folder / "notes.txt").write_text("mine")
        os.mkfifo(self.folder / "pipe")
        for options, words in (
            ([], "Add -o FILE"),
            (["-o", "runs/", "--repeat", 2], "Leave out one"),
            (["-o", "x", "--engine", "callgrind"], "has no trace"),
            (["-o", "notes.txt"], "is not a profile"),
            (["-o", "pipe"], "is a pipe"),
        ):
            self.assertIn(words, self.refusal("run", "--trace", *options, "--", TRACED, "game", 1))
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine")

    def test_a_program_that_cannot_start_leaves_the_last_trace(self):
        report = self.trace("game", 2)
        self.refusal(*TRACE[1:], "--", "./missing")
        self.assertEqual(self.report(), report)


class Version1(TraceCase):
    def test_the_sample_keeps_opening(self):
        events = self.events(SAMPLE)
        expected = {"request": 100, "parse": 100, "query": 100, "descend": 300, "leaf": 300}
        self.assertEqual((calls(self.report(SAMPLE)), calls_in(events)), (expected, expected))
        last = [event for event in events if event["name"] == "request"][-1]
        self.assertEqual(last["args"], {"text": "GET /item/99", "value": 99})
        self.assertEqual((ns(last["ts"]), ns(last["dur"])), (11_382, 101))
        counts = Counter(event["cat"] for event in events)
        self.assertEqual(
            [counts[kind] for kind in ("message", "counter", "frame")], [100, 100, 150]
        )

    def test_a_newer_version_asks_for_an_upgrade(self):
        content = bytearray(SAMPLE.read_bytes())
        content[12] = 2
        (self.folder / "new.lapse").write_bytes(content)
        self.assertIn("newer lapse", self.refusal("report", "new.lapse"))

    def test_a_damaged_file_is_refused_or_says_that_it_is_not_whole(self):
        whole = SAMPLE.read_bytes()
        expected = self.events(SAMPLE)
        outcomes = Counter()
        for at in range(13, len(whole), len(whole) // 40):
            for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :]):
                (self.folder / "bad.lapse").write_bytes(content)
                command = [LAPSE, "export", "bad.lapse", "--format", "chrome", "-o", "-"]
                done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
                outcomes[done.returncode] += 1
                if done.returncode == 2:
                    self.assertRegex(done.stderr, "is (damaged|truncated|.* newer)|no calls|newer")
                elif "has no end" not in done.stderr:
                    self.assertTrue(json.loads(done.stdout)["traceEvents"] == expected, at)
        self.assertEqual(set(outcomes), {0, 2})
