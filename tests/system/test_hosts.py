"""What real programs do around their zones, with the library linked each way."""

from support import (
    FIGURES,
    Case,
    calls,
    edge_calls,
    not_sanitized,
    not_thread_sanitized,
    program,
    sums,
    warnings,
    zones,
)


class Static(Case):
    linking = "static"

    def setUp(self):
        super().setUp()
        self.processes = program(f"processes_{self.linking}")

    def by_process(self):
        return [sums(thread) for thread in self.report("run.lapse", "--threads")["threads"]]

    def test_a_forked_child_starts_from_zero_with_its_zones_open(self):
        report = self.profile(self.processes, "forks", "fork")
        parent, child = self.by_process()
        self.assertEqual(
            parent,
            {
                "outer": (1, 0, 120),
                "begun": (1, 0, 120),
                "before": (1, 100, 100),
                "parent": (1, 20, 20),
            },
        )
        self.assertEqual(child, {"outer": (0, 0, 3), "begun": (0, 0, 3), "child": (1, 3, 3)})
        self.assertEqual(warnings(report), {})

    @not_thread_sanitized
    def test_a_fork_without_handlers_leaves_the_parent_alone(self):
        report = self.profile(self.processes, "forks", "_Fork")
        parent, child = self.by_process()
        self.assertEqual(
            (parent["outer"], child, warnings(report)), ((1, 0, 120), {"child": (1, 3, 3)}, {})
        )

    def test_a_child_does_not_overwrite_its_parents_report(self):
        self.call(self.processes, "forks", "fork", LAPSE_REPORT="report")
        parent, child = sorted(self.folder.iterdir())
        self.assertIn("parent", parent.read_text())
        self.assertIn("child", child.read_text())

    def test_the_profile_from_before_exec_survives(self):
        report = self.profile(self.processes, "execs", FIGURES, "known")
        self.assertEqual((sums(report)["launcher"], calls(report)["parse"]), ((1, 0, 5), 3))
        self.assertEqual([process["state"] for process in report["processes"]], ["exited"] * 2)

    def test_a_daemon_that_closes_every_descriptor_keeps_its_own_files(self):
        done = self.call(self.processes, "daemonises", "own", LAPSE_REPORT="stdout")
        self.assertRegex(done.stdout, r"(?s) 1,000 [^\n]* child\n.* 1,000 [^\n]* parent\n")
        self.assertEqual((self.folder / "own").stat().st_size, 0)

    def test_a_message_never_lands_in_a_file_of_the_host(self):
        self.call(self.processes, "reuses_the_error_stream", "own", LAPSE_DIR="absent")
        self.assertEqual((self.folder / "own").read_text(), "")

    def test_the_report_of_a_started_program_is_kept(self):
        (self.folder / "report").write_text("an earlier run")
        self.call(self.processes, "starts_a_program", f"{FIGURES} known", LAPSE_REPORT="report")
        self.assertRegex((self.folder / "report").read_text(), r"(?s)^/.* parse\n.* starter\n")

    def test_plugins_with_their_own_copies_share_one_tree(self):
        plugins = [program(f"libplugin_{name}.so") for name in ("first", "second", "first")]
        for clock in ("counter", "tick"):
            self.call(self.processes, "loads_plugins", *plugins, LAPSE_CLOCK=clock, LAPSE_DIR=".")
            [file] = self.folder.glob("*.lapse")
            expected = {
                ("(root)", "host"): 1,
                ("host", "first plugin"): 2,
                ("host", "second plugin"): 1,
            }
            self.assertEqual(edge_calls(self.report(file)), expected)
            file.unlink()

    def test_zones_in_a_signal_handler_are_counted_or_reported_as_dropped(self):
        for clock in ("counter", "tick", "os"):
            report = self.profile(self.processes, "interrupted", LAPSE_CLOCK=clock)
            loops, signals = map(int, self.ran.stdout.split())
            counted = calls(report).get("handler", 0) + warnings(report).get("dropped-reentrant", 0)
            self.assertEqual((calls(report)["loop"], counted), (loops, signals))

    @not_thread_sanitized
    def test_recording_recovers_after_a_jump_out_of_a_handler(self):
        report = self.profile(self.processes, "jumps_out_of_handler")
        self.assertEqual(edge_calls(report)["(root)", "after"], 10)
        self.assertEqual(
            (zones(report)["loop"]["max_depth"], report["threads"][0]["open"]), (1, [])
        )

    def test_exit_while_threads_record(self):
        report = self.profile(self.processes, "exits_while_threads_record", LAPSE_REPORT="stdout")
        self.assertEqual(calls(report)["at_exit"], 1)
        self.assertIn("at_exit", self.ran.stdout)
        self.assertLessEqual(zones(report)["busy"]["total"], 2 * report["elapsed"] + 10)

    def test_short_threads_add_up_in_bounded_memory(self):
        report = self.profile(self.processes, "short_threads", 10000, LAPSE_MEMORY="4M")
        self.assertEqual(calls(report), {"task": 10000, "step": 100000, "named": 10000})
        # Threads that close frames at once wait only briefly for each other.
        frames = report["frames"]["count"] + warnings(report).get("frame-dropped", 0)
        self.assertEqual(frames, 10000)
        self.assertLessEqual(set(warnings(report)), {"frame-dropped", "clock-fallback"})
        self.assertEqual(sum(thread["count"] for thread in report["threads"]), 10000)
        self.assertLess(len(report["threads"]), 530)

    @not_sanitized
    def test_zones_inside_the_programs_own_malloc(self):
        for clock in ("counter", "tick"):
            done = self.call(
                program(f"own_malloc_{self.linking}"), LAPSE_CLOCK=clock, LAPSE_REPORT="stdout"
            )
            self.assertIn("  malloc\n", done.stdout)

    def test_cpp_methods_exceptions_and_global_objects(self):
        report = self.profile(program(f"classes_{self.linking}"))
        self.assertEqual(
            edge_calls(report),
            {
                ("(root)", "geometry::Mesh::Mesh"): 2,
                ("(root)", "geometry::Mesh::~Mesh"): 2,
                ("(root)", "geometry::Mesh::scale"): 1,
                ("(root)", "main"): 1,
                ("main", "attempt"): 1,
                ("attempt", "geometry::Mesh::scale"): 1,
                ("main", "recover"): 1,
            },
        )

    @not_sanitized
    def test_valgrind_finds_nothing(self):
        self.call("strip", "--strip-debug", "-o", "host", self.processes)
        self.call(
            "sh",
            "-c",
            f"cp {self.processes.parent}/../lib/liblapse.so.1 . && strip --strip-debug liblapse.so.1",
        )
        valgrind = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full"]
        done = self.call(
            *valgrind, "./host", "forks", "fork", LAPSE_REPORT="stdout", LD_LIBRARY_PATH="."
        )
        self.assertEqual(done.stderr, "")
        self.assertIn("child", done.stdout)


class Shared(Static):
    linking = "shared"
