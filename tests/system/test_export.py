"""`lapse export` as a command. tests/consumers gives each format to the tool that reads it."""

import gzip
import json
import os
import pty
import resource
import signal
import subprocess

from support import FIGURES, LAPSE, MS, Case, limit, program, sums, warnings

EXPORTED = program("exported")
FORMATS = ["chrome", "speedscope", "pprof", "folded", "callgrind"]
CALLGRIND_FILE = "events: Ir Dr\nfn=main\n1 10 1\ncfn=work\ncalls=2 5\n2 90 4\nfn=work\n5 90 4\n"


class Exporting(Case):
    def record(self, *command, status=0, **variables):
        variables = {"LAPSE_TIMELINE": 1} | variables
        return self.profile(*command, status=status, **variables)

    def export(self, format, *options, source="run.lapse"):
        self.exported = self.call(
            LAPSE, "export", source, "--format", format, "-o", "out", *options
        )
        return (self.folder / "out").read_bytes()

    def lines(self, *options, **keywords):
        return self.export("folded", *options, **keywords).decode().splitlines()


class Command(Exporting):
    def test_the_files_ending_may_name_the_format(self):
        self.record(FIGURES, "known")
        self.call(LAPSE, "export", "run.lapse", "-o", "app.folded")
        self.assertEqual((self.folder / "app.folded").read_bytes(), self.export("folded"))
        self.assertIn("needs a format", self.refusal("export", "run.lapse", "-o", "app.json"))

    def test_a_dash_is_standard_output(self):
        self.record(FIGURES, "known")
        for format in FORMATS:
            command = [LAPSE, "export", "run.lapse", "--format", format, "-o", "-"]
            printed = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
            self.assertEqual(printed.stdout, self.export(format))
            with open("/dev/full", "w") as full:
                done = subprocess.run(command, cwd=self.folder, stdout=full, stderr=subprocess.PIPE)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"cannot write the output", done.stderr)
        self.assertFalse((self.folder / "-").exists())

    def test_pprof_is_not_written_to_a_terminal(self):
        self.record(FIGURES, "known")
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        command = [LAPSE, "export", "run.lapse", "--format", "pprof", "-o", "-"]
        done = subprocess.run(command, cwd=self.folder, stdout=ends[1], stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"terminal", done.stderr)

    def test_a_wrong_call_says_what_to_add(self):
        self.record(FIGURES, "known")
        for arguments, advice in (
            ("-o out", "--format chrome|"),
            ("--format svg -o out", "one of chrome|"),
            ("--format folded", "-o -"),
            ("--format folded -o missing/out", "folder that exists"),
            ("--format folded -o ./run.lapse", "would replace run.lapse"),
            ("--format callgrind --threads -o out", "does not take --threads"),
        ):
            self.assertIn(advice, self.refusal("export", "run.lapse", *arguments.split()))

    def test_without_a_timeline_it_says_how_to_record_one(self):
        self.profile(FIGURES, "known")
        for format in (["chrome"], ["speedscope", "--timeline"]):
            for output in ("out", "-"):
                message = self.refusal("export", "run.lapse", "-o", output, "--format", *format)
                self.assertIn("lapse run --timeline", message)
        self.assertFalse((self.folder / "out").exists())

    def test_a_write_that_fails_leaves_the_old_file(self):
        def allow_little():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            limit(resource.RLIMIT_FSIZE, 200)()

        self.record(EXPORTED, "tangle")
        (self.folder / "out").write_text("old")
        for format in FORMATS:
            command = ["export", "run.lapse", "--format", format, "-o", "out"]
            done = self.call(LAPSE, *command, status=2, before=allow_little)
            self.assertIn("File too large", done.stderr)
            self.assertEqual((self.folder / "out").read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["out", "run.lapse"])

    def test_a_running_process_is_a_source(self):
        pid = self.start_obeying(LAPSE_TIMELINE=1)
        self.tell("call first")
        self.assertIn(f"session;first {MS}", self.lines(source=pid))
        events = json.loads(self.export("chrome", source=pid))["traceEvents"]
        open_zones = {event["name"] for event in events if event["args"].get("open")}
        self.assertEqual(open_zones, {"session", "wait for disk"})

    def test_a_profile_without_zones_gives_an_empty_export(self):
        (self.folder / "empty.out").write_text("events: Ir\n")
        self.assertEqual(self.lines(source="empty.out"), [])
        for format in ("speedscope", "pprof", "callgrind"):
            self.assertNotEqual(self.export(format, source="empty.out"), b"")


class Content(Exporting):
    def test_folded_stacks(self):
        self.record(FIGURES, "known")
        expected = {"main": 12, "main;parse": 8, "main;parse;token": 2}
        expected |= {"load": 1, "load;parse": 3, "load;parse;token": 1}
        self.assertEqual(self.lines(), [f"{stack} {ms * MS}" for stack, ms in expected.items()])
        self.assertRegex(self.lines("--threads")[3], rf'^thread \d+ "helper";load {MS}$')

    def test_names_stay_text_and_apart(self):
        names = {
            b"a;b": r"a\x3bb",
            b"two\nlines": r"two\nlines",
            rb"two\nlines": r"two\nlines #2",
            b"\xff\x1b[2J": r"\xff\x1b[2J",
            b"request 12": "request_12",
            b"request_12": "request_12 #2",
            b" # ": r"\x20#\x20",
            b"(root)": "(root) #2",
            "描画\u30001".encode(): "描画_1",
            "\u00a0a".encode(): r"\xc2\xa0a",
            b"array_[i]": r"array\x5f[i]",
        }
        self.record(FIGURES, "names", *names)
        self.assertEqual([line.rsplit(" ", 1)[0] for line in self.lines()], list(names.values()))
        for format in ("chrome", "speedscope", "callgrind"):
            self.assertNotIn("\x1b", self.export(format).decode())

    def test_a_callgrind_export_reads_back_the_same(self):
        def edges(report):
            names = {z["id"]: (z["name"].split(" (")[0], z["file"]) for z in report["zones"]}
            return {
                (names.get(edge["caller_id"]), names[edge["callee_id"]]): (
                    edge["calls"],
                    edge["total"],
                )
                for edge in report["edges"]
            }

        def figures(report):
            return sorted(
                [z[k] for k in ("calls", "self", "total", "line")] for z in report["zones"]
            )

        for unit in ({}, {"LAPSE_UNIT": "guest cycles"}, {"LAPSE_UNIT": "6502"}):
            before = self.record(EXPORTED, "tangle", **unit)
            self.export("callgrind")
            self.call(LAPSE, "save", "out", "-o", "again.lapse")
            for after in (self.report("out"), self.report("again.lapse")):
                self.assertEqual(after["unit"], before["unit"])
                self.assertEqual(figures(after), figures(before))
                self.assertEqual(edges(after), edges(before))
                self.assertEqual(warnings(after), {})

    def test_names_that_callgrind_gives_a_meaning_read_back_as_they_were(self):
        before = self.record(FIGURES, "names", "f", "f'2", "f.cold", "(1) f", "a::b(int)", "a::b()")
        self.export("callgrind")
        self.assertEqual(sums(self.report("out")), sums(before))

    def test_paths_from_a_callgrind_file_are_labelled_an_estimate(self):
        (self.folder / "app.out").write_text(CALLGRIND_FILE)
        self.assertEqual(
            self.lines("--event", "Dr", source="app.out"),
            ["(estimated paths);main 1", "(estimated paths);main;work 4"],
        )
        self.assertIn("paths-estimated", self.exported.stderr)
        self.assertIn(b"an estimate", gzip.decompress(self.export("pprof", source="app.out")))
        profile = json.loads(self.export("speedscope", source="app.out"))["profiles"][0]
        self.assertIn("in instructions (estimated paths)", profile["name"])
        self.export("callgrind", source="app.out")
        self.assertEqual(self.exported.stderr, "")
        self.assertEqual(sums(self.report("out")), sums(self.report("app.out")))

    def test_calls_deeper_than_perfetto_allows_go_on_in_another_track(self):
        self.record(FIGURES, "chain", 700)
        events = json.loads(self.export("chrome"))["traceEvents"]
        tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        upper, lower = (
            [e["name"] for e in events if e["ph"] == "X" and e["tid"] == tid] for tid in tracks
        )
        self.assertEqual(upper, [f"link {i}" for i in range(512)])
        self.assertEqual(lower, [f"link {i}" for i in range(512, 700)] + ["end"])
        first, second = tracks.values()
        self.assertEqual(second, f"{first} (below depth 512)")

    def test_chrome_refuses_a_unit_that_is_not_time(self):
        self.record(FIGURES, "known", LAPSE_UNIT="guest cycles")
        message = self.refusal("export", "run.lapse", "--format", "chrome", "-o", "-")
        self.assertIn("counts guest cycles", message)
        profiles = json.loads(self.export("speedscope", "--timeline"))["profiles"]
        self.assertEqual([profile["unit"] for profile in profiles], ["none", "none"])

    def test_a_slow_call_has_its_own_track_unless_the_latest_calls_hold_it_whole(self):
        def tracks(later_requests):
            self.record(
                *(EXPORTED, "hitch", later_requests),
                status=128 + signal.SIGKILL,
                LAPSE_TIMELINE="64K",
                LAPSE_SLOW="request=1ms",
            )
            events = json.loads(self.export("chrome"))["traceEvents"]
            slow = [e for e in events if e["name"] == "request" and e["dur"] > 1000]
            return len([e for e in events if e["name"] == "thread_name"]), len(slow)

        self.assertEqual(tracks(10), (1, 1))
        self.assertEqual(tracks(2000), (2, 2))
        self.assertEqual(tracks(5000), (2, 1))
