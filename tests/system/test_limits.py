"""The limits of docs/limits.md: all below one is read, and what is past one is refused.

Every command runs under a cap on memory and CPU time that work in step with the input stays far
below, and that quadratic work or an endless list would break.
"""

import resource
import struct
import subprocess

from support import BUILD, LAPSE, SANITIZED, SOURCE, Case, calls, program, sums, warnings, zones

LARGE = program("large")
WAYS = [("tree", "text"), ("flat", "json"), ("graph", "csv"), ("tree", "markdown")]
MB = 1 << 20

# Offsets of fields, from lib/region/layout.h.
SIZE, REGIONS_AFTER, FIRST_THREAD, FIRST_SECTION = 16, 20, 32, 36
THREAD_TOP, THREAD_FIRST_STEP, THREAD_FIRST_WARNING, THREAD_NEXT, THREAD_SIZE = 32, 40, 44, 48, 328
STEP_NEXT, WARNING_NEXT = 36, 8
LARGEST_REGION = 0xFFFF0000


class CappedCase(Case):
    megabytes = 256

    def cap(self):
        seconds = 100 if SANITIZED else 10
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (self.megabytes * MB,) * 2)

    def call(self, *command, **keywords):
        before = self.cap if command[0] == LAPSE else None
        return super().call(*command, before=before, **keywords)

    def record(self, *scenario, **variables):
        (self.folder / "run").mkdir()
        self.call(LARGE, *scenario, LAPSE_DIR="run", **variables)
        return "run"

    def write(self, content, name="app.out"):
        (self.folder / name).write_bytes(content.encode())
        return name

    def rows(self, source, *options):
        return self.call(LAPSE, "report", source, "--format", "csv", *options).stdout.splitlines()[
            1:
        ]

    def draw_each_view(self, source, name):
        for view, form in WAYS:
            command = [LAPSE, "report", source, "--view", view, "--format", form]
            done = subprocess.run(
                command, cwd=self.folder, preexec_fn=self.cap, capture_output=True
            )
            self.assertEqual(done.returncode, 0, (view, form, done.stderr))
            self.assertTrue(name.encode() in done.stdout, (view, form))
        self.call(LAPSE, "graph", source, "-o", "graph.dot")


class Below(CappedCase):
    def test_a_chain_as_deep_as_can_be(self):
        run = self.record("chain", 65535)
        self.draw_each_view(run, "link 0")
        rows = self.rows(run, "--view", "tree", "--frame", "0")
        self.assertEqual((len(rows), rows[-1].split(",")[-1]), (65535, "65534"))

    def test_200000_zones_fit_in_the_default_memory(self):
        run = self.record("many_sites", 200000)
        report = self.report(run, "--zone", "zone 200000")
        [zone] = report["zones"]
        self.assertEqual((zone["name"], zone["calls"], zone["self"]), ("zone 200000", 3, 1200000))
        self.assertAlmostEqual(zone["p50"], 400000, delta=13000)

    def test_recursion_100000_deep(self):
        self.call(LARGE, "recursion", 100_000, "run.lapse")
        self.draw_each_view("run.lapse", "walk 0")
        report = self.report()
        self.assertEqual(sums(report)["walk 0"], (50_000, 50_000, 100_000))
        self.assertEqual(len(report["threads"][0]["open"]), 100_000)

    def test_a_long_name_is_cut(self):
        run = self.record("long_name", 100_000)
        self.assertEqual(calls(self.report(run)), {"<" * 65535: 1})

    def test_each_of_many_threads_has_its_own_figures(self):
        count = 100 if SANITIZED else 1000
        run = self.record("threads", count)
        for span in ([], ["--frame", "0"], ["--smooth", "none"]):
            threads = self.report(run, "--threads", *span)["threads"]
            made = sorted(calls(thread).get("work", 0) for thread in threads)
            self.assertEqual(made, list(range(count + 1)), span)

    def test_a_table_for_each_of_many_processes(self):
        self.megabytes = 512
        count = 5000 if SANITIZED else 50_000
        parts = "".join(f"pid: {pid}\nevents: Ir\nfn=f\n1 2\n" for pid in range(1, count + 1))
        self.assertEqual(len(self.rows(self.write(parts), "--threads")), count)

    def test_an_export_that_is_larger_than_memory(self):
        self.megabytes = 64
        run = self.record("chain", 4500, LAPSE_MEMORY="8M")
        self.call(LAPSE, "export", run, "--format", "folded", "-o", "out")
        self.assertGreater((self.folder / "out").stat().st_size, 64 * MB)

    def test_the_timelines_of_many_processes(self):
        self.megabytes = 512
        count = 500 if SANITIZED else 30_000
        self.call(LAPSE, "merge", "-o", "one.lapse", self.record("chain", 1, LAPSE_TIMELINE="1"))
        (self.folder / "all.lapse").write_bytes((self.folder / "one.lapse").read_bytes() * count)
        trace = self.call(LAPSE, "export", "all.lapse", "--format", "chrome", "-o", "-").stdout
        self.assertEqual(trace.count('"link 0"'), count)
        if (BUILD / "web" / "page.c").exists():
            self.call(LAPSE, "export", "all.lapse", "--format", "html", "-o", "page.html")

    def test_nested_functions_of_one_name_are_each_shown_once(self):
        count = 5000 if SANITIZED else 50_000
        links = (
            f"fl={i}.c\nfn=f\n1 1\ncfi={i + 1}.c\ncfn=f\ncalls=1 1\n1 {count - i}\n"
            for i in range(count)
        )
        file = self.write("events: Ir\n" + "".join(links) + f"fl={count}.c\nfn=f\n1 1\n")
        self.assertEqual(len(self.rows(file, "--zone", "f", "--view", "tree")), count + 1)
        self.assertEqual(len(self.rows(file, "--zone", "f")), 3 * count + 2)

    def test_long_callgrind_names_with_brackets_that_never_close(self):
        names = [f"n{i}::" + "<" * 100_000 for i in range(30)]
        file = self.write("events: Ir\n" + "".join(f"fn={name}\n1 1\n" for name in names))
        self.assertEqual(set(zones(self.report(file))), {name[:65535] for name in names})

    def test_a_small_file_with_2_to_the_60_paths(self):
        lines = ["events: Ir"]
        for level in range(60):
            for side in "ab":
                lines += [f"fn={side}{level}", "1 1000000"]
                for callee in "ab" if level < 59 else "":
                    lines += [f"cfn={callee}{level + 1}", "calls=9 1", f"1 {(59 - level) * 500000}"]
        self.assertLess(len(self.rows(self.write("\n".join(lines)), "--view", "tree")), 3000)


class PastInTheProgram(CappedCase):
    def test_too_many_different_open_zones_go_under_overflow(self):
        rows = self.rows(self.record("chain", 66_000), "--view", "tree")
        self.assertTrue(rows[65535].startswith("(overflow),"))
        names_and_calls = {tuple(row.split(",")[0:4:3]) for row in rows[65536:]}
        self.assertEqual(names_and_calls, {(f"link {i}", "1") for i in range(65535, 66_000)})

    def assert_each_call_is_counted(self, report, count):
        dropped = warnings(report)["dropped-no-memory"]
        self.assertEqual(sum(calls(report).values()) + dropped, count)

    def test_a_stack_with_no_room_drops_and_counts(self):
        self.call(LARGE, "recursion", 100_000, "run.lapse", LAPSE_MEMORY="256K")
        self.assert_each_call_is_counted(self.report(), 100_000)

    def test_threads_with_no_room_drop_and_count(self):
        report = self.report(self.record("threads", 100, LAPSE_MEMORY="256K"))
        self.assert_each_call_is_counted(report, 1 + sum(range(101)))


class Past(CappedCase):
    def test_paths_too_long_to_write_one_by_one(self):
        run = self.record("chain", 22_361)
        for form in ("folded", "pprof", "speedscope"):
            message = self.refusal("export", run, "--format", form, "-o", "-")
            self.assertIn("250,018,341, and the limit for this format is 250,000,000", message)
        self.call(LAPSE, "export", run, "--format", "callgrind", "-o", "chain.out")

    def test_too_many_processes(self):
        self.megabytes = 512
        file = self.write("events: Ir\n" + "pid: 1\npid: 2\n" * 125_001)
        self.assertIn("past the limit of 250,000 processes", self.refusal("report", file))

    def test_a_line_with_no_end(self):
        file = self.write("events: Ir\nfn=")
        with open(self.folder / file, "r+b") as sparse:
            sparse.truncate(8000 * MB)
        self.assertIn(
            "line 2: the line is longer than the limit of 16", self.refusal("report", file)
        )

    def test_too_little_memory_is_an_error(self):
        if SANITIZED:
            self.skipTest("a sanitizer cannot run under a cap on memory")
        self.megabytes = 48
        file = self.write("events: Ir\n" + "".join(f"fn=f{i}\n1 1\n" for i in range(500_000)))
        self.assertIn("out of memory", self.refusal("report", file))


class Hostile(CappedCase):
    """A few records at the start of a sparse file that is as large as a region can be."""

    megabytes = LARGEST_REGION // MB + 128

    def setUp(self):
        super().setUp()
        self.bytes = bytearray((SOURCE / "tests/samples/v1-saved.lapse").read_bytes())
        del self.bytes[self.get(SIZE) :]
        self.set(REGIONS_AFTER, 0)
        self.set(SIZE, LARGEST_REGION)
        self.thread = self.get(FIRST_THREAD)
        self.assertTrue(self.report(self.save())["zones"])

    def get(self, offset):
        return struct.unpack_from("<I", self.bytes, offset)[0]

    def set(self, offset, value):
        struct.pack_into("<I", self.bytes, offset, value)

    def append(self, record):
        self.bytes += record
        return len(self.bytes) - len(record)

    def save(self):
        with open(self.folder / "hostile.lapse", "wb") as file:
            file.write(self.bytes)
            file.truncate(LARGEST_REGION)
        return "hostile.lapse"

    def assert_refused(self, cause="is damaged"):
        self.assertIn("hostile.lapse " + cause, self.refusal("report", self.save()))

    def test_threads_in_a_loop(self):
        self.set(self.thread + THREAD_NEXT, self.thread)
        self.assert_refused()

    def test_steps_in_a_loop(self):
        newest = self.get(self.thread + THREAD_FIRST_STEP)
        self.set(self.get(newest + STEP_NEXT) + STEP_NEXT, newest)
        self.assert_refused()

    def test_warnings_in_a_loop(self):
        warning = self.append(bytes(32))
        self.set(warning + WARNING_NEXT, warning)
        self.set(self.thread + THREAD_FIRST_WARNING, warning)
        self.assert_refused()

    def test_sections_in_a_loop(self):
        section = self.append(bytes(16))
        self.set(section, section)
        self.set(FIRST_SECTION, section)
        self.assert_refused()

    def test_a_stack_of_zeros(self):
        self.set(self.thread + THREAD_TOP, LARGEST_REGION - 24)
        self.assert_refused()

    def test_threads_that_share_their_steps(self):
        twin = self.append(self.bytes[self.thread : self.thread + THREAD_SIZE])
        self.set(twin + THREAD_NEXT, self.thread)
        self.set(FIRST_THREAD, twin)
        self.assert_refused()

    def test_too_many_threads(self):
        first = len(self.bytes)
        links = range(first + 8, first + 8 * 1_000_002, 8)
        self.append(bytes(THREAD_NEXT) + struct.pack(f"<{len(links)}Q", *links))
        self.set(FIRST_THREAD, first)
        self.assert_refused("takes the profile past the limit of 1,000,000 threads")

    def test_too_many_processes(self):
        self.set(REGIONS_AFTER, 250_000)
        self.assert_refused("takes the profile past the limit of 250,000 processes")


class Messages(CappedCase):
    def test_lines_that_end_in_cr_alone(self):
        for start in ("", "# callgrind format\r", "# a comment\r\r", "version: 1\r", "cmd: app\r"):
            for end in ("", "\r", "\r\n"):
                file = self.write(start + "events: Ir\rfn=main\r1 5" + end)
                self.assertIn("ends its lines with CR alone", self.refusal("report", file))

    def test_marks_that_pasting_leaves_are_named(self):
        for line, cause in (
            ("events:\u00a0Ir", "no-break space"),
            ("events: Ir\u00a0Dr", "no-break space"),
            ("\033[32mevents: Ir\033[0m", "colour codes"),
        ):
            file = self.write(f"version: 1\n{line}\nfn=main\n1 5\n")
            self.assertRegex(self.refusal("report", file), f"line 2: .*{cause}")

    def test_the_damaged_file_of_a_folder_is_skipped_with_a_warning(self):
        good = (SOURCE / "tests/samples/v1-saved.lapse").read_bytes()
        looped = bytearray(good)
        struct.pack_into("<I", looped, FIRST_THREAD, 4)
        (self.folder / "run").mkdir()
        for name in "ac":
            (self.folder / f"run/{name}.lapse").write_bytes(good)
        for content, cause in ((good[:100], "truncated"), (looped, "damaged"), (b"", "empty")):
            (self.folder / "run/b.lapse").write_bytes(content)
            for command in ("save", "merge"):
                message = self.call(LAPSE, command, "run", "-o", f"{command}.lapse").stderr
                self.assertIn(f"warning: run/b.lapse is {cause}", message)
            for source in ("run", "save.lapse", "merge.lapse"):
                report = self.report(source)
                self.assertEqual(report["zones"], self.report("run/a.lapse")["zones"])
                skipped = [w["file"] for w in report["warnings"] if w["code"] == "file-skipped"]
                self.assertEqual(skipped, ["run/b.lapse"])
        for name in "ac":
            (self.folder / f"run/{name}.lapse").write_bytes(b"")
        for command in (["report"], ["merge", "-o", "none.lapse"]):
            self.assertIn("no file in run can be read", self.refusal(*command, "run"))
