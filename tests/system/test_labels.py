"""Labels, messages, named frames, and the view of slow calls."""

import csv
import io

from support import LAPSE, MS, Case, not_thread_sanitized, program, sums

LABELS = program("labels")
KILLED = 128 + 9
HOSTILE = '=1+1,"\x1b[2J\n<b>*é'


class LabelsCase(Case):
    def text(self, *options, source="run.lapse"):
        return self.call(LAPSE, "report", source, *options).stdout


class SlowCalls(LabelsCase):
    @not_thread_sanitized
    def test_one_request_among_a_million_is_found_by_its_id(self):
        report = self.profile(LABELS, "server", 1_000_000, 31337, LAPSE_SLOW="request=20ms")
        (call,) = report["slow_calls"]
        self.assertEqual((call["text"], call["value"]), ("GET /item/31337", 31337))
        self.assertEqual(
            sums(call),
            {
                "request": (1, 500, 30 * MS + 3500),
                "parse": (1, 2000, 2000),
                "query": (2, 30 * MS + 1000, 30 * MS + 1000),
            },
        )
        self.assertEqual(set(sums(report)), {"request", "parse", "query"})
        self.assertIn('request  "GET /item/31337"  31337', self.ran.stderr)
        self.assertRegex(
            self.text("--view", "slow"),
            r'request  "GET /item/31337"  31337  took 30.0 ms, began at 141 ms\n.* zone\n'
            r".* 1  request\n.* 2    query\n.* 1    parse\n\n.*\n"
            r'  query  "select price"  took 30.0 ms, .*\n  query  "select name"  took 1.00 µs',
        )

    def test_the_view_is_narrowed_and_written_in_each_format(self):
        self.profile(LABELS, "server", 5, 3, LAPSE_SLOW="request=1us,query=1ms")
        chosen = ["--view", "slow", "--zone", "request", "--top", 2]
        calls = self.report("run.lapse", *chosen)["slow_calls"]
        self.assertEqual([call["value"] for call in calls], [3, 0])
        self.assertEqual(
            [(row["depth"], row["name"]) for row in calls[0]["tree"]],
            [(0, "request"), (1, "query"), (1, "parse")],
        )
        self.assertIn("… and 3 more", self.text(*chosen))
        (inner,) = self.report("run.lapse", "--view", "slow", "--zone", "query")["slow_calls"]
        self.assertEqual([row["name"] for row in inner["tree"]], ["query"])
        self.assertIn('#### request  "GET /item/3"', self.text(*chosen, "--format", "markdown"))
        rows = csv.DictReader(io.StringIO(self.text(*chosen, "--format", "csv")))
        self.assertEqual(
            [(row["text"], row["value"], row["duration"]) for row in rows],
            [("GET /item/3", "3", "30003500"), ("GET /item/0", "0", "4500")],
        )
        self.assertIn("--sort", self.refusal("report", "run.lapse", *chosen, "--sort", "self"))

    def test_without_any_the_view_says_how_to_keep_them(self):
        self.profile(LABELS, "server", 5, 3)
        self.assertIn("--slow NAME=DURATION", self.text("--view", "slow"))

    def test_a_running_process_takes_and_changes_limits(self):
        self.host = self.start(LABELS, "obeys")
        pid = self.host.pid
        self.tell("1 50")
        self.call(LAPSE, "ctl", pid, "slow", "request=20ms")
        typo = self.call(LAPSE, "ctl", pid, "slow", "qeury=1s")
        self.assertIn("Did you mean 'query'?", typo.stderr)
        self.tell("2 10", "3 30")
        self.call(LAPSE, "ctl", pid, "slow", "request = 5 ms")
        self.tell("4 10", "5 1")
        self.assertEqual([call["value"] for call in self.report(pid)["slow_calls"]], [3, 4])
        self.assertIn("frame=20ms", self.refusal("ctl", pid, "slow", "request"))
        self.assertIn("frame=20ms", self.refusal("ctl", pid, "slow"))
        long_names = ",".join(letter * 200 + "=1s" for letter in "abcd")
        self.assertIn("Name fewer", self.refusal("ctl", pid, "slow", long_names))

    def test_zones_sort_by_their_longest_calls(self):
        self.profile(LABELS, "spread")
        for key, first in (("self", "steady"), ("max", "spiky"), ("p99", "uneven")):
            self.assertEqual(
                list(sums(self.report("run.lapse", "--sort", key, "--top", 1))), [first]
            )
        refusal = self.refusal("report", "run.lapse", "--sort", "max", "--view", "tree")
        self.assertIn("--sort self", refusal)


class Labels(LabelsCase):
    def crash(self, text):
        return self.profile(LABELS, "crash", text, status=KILLED, LAPSE_SLOW="query=1ms")

    def test_a_killed_server_says_what_it_was_serving(self):
        report = self.profile(LABELS, "crash", "GET /x", status=KILLED)
        thread = report["threads"][0]
        self.assertEqual(thread["open_text"], [None, "GET /x", None])
        self.assertEqual(thread["open_value"], [None, -5, 2**64 - 1])
        self.assertEqual(
            [(message["time"], message["text"]) for message in report["messages"]],
            [(5 * MS, "started"), (6 * MS + 1, "GET /x")],
        )
        self.assertIn('request  "GET /x"  -5\n', self.ran.stderr)
        self.assertRegex(self.ran.stderr, r'messages:\n +5.00 ms  "started"\n')

    def test_text_stays_text(self):
        report = self.crash(HOSTILE)
        self.assertEqual(report["slow_calls"][0]["text"], HOSTILE)
        self.assertEqual(report["messages"][1]["text"], HOSTILE)
        for view in ("flat", "slow"):
            self.assertNotIn("\x1b", self.text("--view", view))
            self.assertIn("\\x1b[2J\\n<b>*é", self.text("--view", view))
            self.assertNotIn("<b>", self.text("--view", view, "--format", "markdown"))
        (row,) = csv.DictReader(io.StringIO(self.text("--view", "slow", "--format", "csv")))
        self.assertEqual(row["text"], "'" + HOSTILE.replace("\x1b", "\\x1b"))

    def test_long_text_is_cut_between_characters(self):
        for text, kept in (("x" * 5000, "x" * 256), ("€" * 100, "€" * 85), ("", "")):
            report = self.crash(text)
            self.assertEqual(report["slow_calls"][0]["text"], kept)
            self.assertEqual(report["threads"][0]["open_text"][1], kept)
            self.assertEqual(report["messages"][1]["text"], kept)

    def test_a_deep_stack_keeps_and_shows_them(self):
        values = self.profile(LABELS, "deep", status=KILLED)["threads"][0]["open_value"]
        self.assertEqual({at: value for at, value in enumerate(values) if value}, {2: 2, 500: 500})
        self.assertRegex(self.ran.stderr, r"… 490 more\n.* deep  500\n +… 490 more\n")

    def test_they_follow_a_fork_and_a_fiber(self):
        threads = self.profile(LABELS, "forks")["threads"]
        self.assertEqual([thread["open_text"] for thread in threads], [[], ["before the fork"]])
        threads = self.profile(LABELS, "fibers", status=KILLED)["threads"]
        self.assertIn(["of the fiber"], [thread["open_text"] for thread in threads])

    @not_thread_sanitized
    def test_memory_does_not_grow_with_their_number(self):
        def used(*scene):
            folder = self.folder / "-".join(map(str, scene))
            folder.mkdir()
            self.call(LABELS, *scene, LAPSE_DIR=folder, LAPSE_TIMELINE="64K")
            (region,) = folder.iterdir()
            return len(region.read_bytes().rstrip(b"\0")), self.report(folder)

        self.assertAlmostEqual(used("server", 1000, 0)[0], used("server", 300_000, 0)[0], delta=64)
        few, many = used("chatty", 5000), used("chatty", 300_000)
        self.assertAlmostEqual(few[0], many[0], delta=64)
        texts = [message["text"] for message in many[1]["messages"]]
        self.assertGreater(len(texts), 1000)
        self.assertEqual(texts, [f"message {i}" for i in range(300_000 - len(texts), 300_000)])

    def test_a_scoped_zone_takes_its_name_at_run_time(self):
        self.assertEqual(
            sums(self.profile(LABELS, "named", "one", "three", "one")),
            {"one": (2, 6 * MS, 6 * MS), "three": (1, 5 * MS, 5 * MS)},
        )


class NamedFrames(LabelsCase):
    def test_each_set_has_its_own_frames(self):
        report = self.profile(LABELS, "physics")
        self.assertEqual((report["frames"]["count"], report["frames"]["max"]), (6, 30 * MS))
        physics = {"name": "physics", "count": 12, "mean": 80 * MS // 12, "max": 23 * MS}
        self.assertEqual(report["frame_sets"], [physics])
        self.assertIn('12 frames of "physics": 6.67 ms on average', self.ran.stderr)
        self.assertIn("(--frame 3)", self.text("--frames", "physics"))
        self.assertEqual(
            sums(self.report("run.lapse", "--frames", "physics", "--frame", 3)),
            {"query": (1, 3 * MS, 3 * MS), "collision": (1, 20 * MS, 20 * MS)},
        )

    def test_a_wrong_or_missing_name_gets_the_list(self):
        self.profile(LABELS, "physics", "alone")
        self.assertIn("'physics'", self.refusal("report", "run.lapse", "--frames", "phisics"))
        self.assertIn("'physics'", self.refusal("report", "run.lapse", "--frame", 0))
