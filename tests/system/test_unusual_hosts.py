"""Programs in unusual straits, with the library linked each way, and built with lapse cc."""

import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import FIGURES, LAPSE, SOURCE, Case, calls, edge_calls, needs_root, not_sanitized
from support import not_thread_sanitized, limit, program, wait_until, warnings, zones

UNUSUAL = program("unusual_static")


class Static(Case):
    linking = "static"

    def host(self, name="unusual"):
        return program(f"{name}_{self.linking}")

    def assert_calls(self, report, expected):
        self.assertEqual({name: calls(report).get(name) for name in expected}, expected)

    def test_vfork_posix_spawn_and_system_lose_and_repeat_nothing(self):
        report = self.profile(self.host(), "spawns", FIGURES, "sleep_and_spin", LAPSE_CLOCK="os")
        self.assert_calls(report, {"parent": 1, "before": 1, "after": 1, "spin": 2})
        self.assertEqual(warnings(report), {})

    @needs_root
    def test_workers_of_another_user_record_and_say_what_to_do(self):
        report = self.profile(self.host(), "changes_user", LAPSE_CLOCK="os")
        self.assert_calls(report, {"as root": 1, "as nobody": 1})
        self.assertEqual(self.ran.stdout.count("  worker\n"), 2)
        self.assertEqual(self.ran.stderr.count("set LAPSE_DIR to a folder"), 2)
        self.assertEqual(warnings(report), {"child-not-kept": 2})

    @not_sanitized
    def test_a_child_forked_by_a_thread_has_only_that_threads_zones(self):
        report = self.profile(self.host(), "forks_from_a_thread", LAPSE_CLOCK="os")
        self.assert_calls(report, {"forker": 1, "parent": 5, "child": 5})
        threads = self.report("run.lapse", "--threads")["threads"]
        children = [thread for thread in threads if "child" in calls(thread)]
        self.assertEqual(len({thread["pid"] for thread in children}), 5)
        self.assertEqual((len(threads), warnings(report)), (8, {}))
        for child in children:
            self.assertEqual(("forker" in child["open"], "waiter" in calls(child)), (True, False))

    def test_a_death_in_the_first_millisecond(self):
        report = self.profile(self.host(), "dies_at_once", status=128 + signal.SIGABRT)
        self.assert_calls(report, {"open": 1, "finished": 1})
        self.assertIn("open", report["threads"][0]["open"])

    def test_no_output_lands_in_files_that_took_the_place_of_the_streams(self):
        for stream in ("stdout", "stderr"):
            variables = {"LAPSE_REPORT": stream, "LAPSE_ECHO": "zone"}
            report = self.profile(self.host(), "replaces_its_streams", "own", **variables)
            self.assertEqual((self.folder / "own").read_text(), "")
            self.assertEqual(warnings(report)["output-withheld"], 2)

    @not_thread_sanitized
    def test_zones_in_key_destructors_exit_handlers_and_cancelled_threads(self):
        report = self.profile(self.host(), "records_while_ending", LAPSE_CLOCK="os")
        self.assert_calls(report, {"key destructor": 10, "exit handler": 1, "cancelled": 1})
        self.assertEqual(warnings(report), {})

    @not_sanitized
    def test_the_smallest_thread_stack_is_enough(self):
        for clock in ("counter", "tick"):
            done = self.call(
                self.host(),
                "has_a_small_stack",
                LAPSE_CLOCK=clock,
                LAPSE_DIR="absent",
                LAPSE_REPORT="stdout",
            )
            self.assertIn("  tight\n", done.stdout)

    @not_sanitized
    def test_the_first_zone_fits_on_a_signal_stack_of_8_kb(self):
        self.assert_calls(self.profile(self.host(), "has_a_small_signal_stack", 8192), {"tight": 1})

    @not_sanitized
    def test_a_child_forked_by_a_signal_handler_goes_on_and_leaves_the_parent_alone(self):
        for clock in ("counter", "os"):
            report = self.profile(self.host(), "forks_in_a_handler", 60, LAPSE_CLOCK=clock)
            threads = self.report("run.lapse", "--threads")["threads"]
            [parent] = [calls(thread) for thread in threads if calls(thread).get("first")]
            turns = int(self.ran.stdout)
            self.assertEqual((parent["turn"], parent["inner"]), (turns, turns))
            self.assert_calls(report, {"child": 60})
            # Each child ends the zone that it inherited.
            self.assertEqual(sum("first" in calls(thread) for thread in threads), 61)
            self.assertNotIn("unmatched-end", warnings(report))

    @not_sanitized
    def test_a_child_that_stays_in_the_handler_records_or_says_why_not(self):
        report = self.profile(self.host(), "forks_in_a_handler", 30, "stay", LAPSE_CLOCK="os")
        explained = self.ran.stderr.count("fork outside the handler")
        self.assertEqual(calls(report).get("child", 0) + explained, 30)

    @not_thread_sanitized
    def test_every_event_of_a_signal_handler_is_kept_or_counted_as_dropped(self):
        report = self.profile(self.host(), "uses_every_event_in_a_handler", LAPSE_CLOCK="os")
        dropped = 500 - calls(report).get("handler", 0)
        self.assertEqual(report["frames"]["count"], 500 - dropped)
        self.assertEqual(warnings(report)["frame-dropped"], dropped)
        self.assertEqual(warnings(report)["counter-dropped"], dropped)
        [named] = [w for w in report["warnings"] if '"handler"' in w["text"]]
        self.assertEqual(Path(named["file"]).name, "unusual.c")

    def test_floating_point_traps_and_flags_are_left_alone(self):
        for clock in ("counter", "tick"):
            self.call(self.host(), "traps_floats", LAPSE_CLOCK=clock, LAPSE_REPORT="stdout")

    @not_sanitized
    def test_zones_in_the_programs_own_clock_gettime_and_mmap(self):
        for clock in ("counter", "os", "cpu", "tick"):
            report = self.profile(self.host("own_libc"), LAPSE_CLOCK=clock)
            self.assertEqual(calls(report)["outer"], 1)
            # Calls that the library makes outside an event, as when it loads, count too.
            for name in ("own clock", "own mmap"):
                self.assertIn(calls(report)[name], range(1000, 1200))
            self.assertEqual(len(report["processes"]), 1)


class Shared(Static):
    linking = "shared"


@not_sanitized
class Gcc(Static):
    compiler = ["gcc"]

    @classmethod
    def setUpClass(cls):
        cls.built = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.built)

    def host(self, name="unusual"):
        if not (self.built / name).exists():
            self.build(SOURCE / "tests" / "programs" / f"{name}.c", self.built / name)
        return self.built / name

    def build(self, source, output):
        self.call(LAPSE, "cc", *self.compiler, "-O2", "-D_GNU_SOURCE", source, "-lm", "-o", output)

    def test_a_fork_and_an_exec(self):
        report = self.profile(self.host("processes"), "forks", "fork", LAPSE_CLOCK="os")
        self.assert_calls(report, {"main": 1, "before": 1, "parent": 1, "child": 1})
        self.assertEqual(warnings(report), {})
        report = self.profile(self.host("processes"), "execs", FIGURES, "known")
        self.assert_calls(report, {"execs": 1, "parse": 3})

    def test_a_daemon_keeps_its_own_files(self):
        report = self.profile(self.host("processes"), "daemonises", "own")
        self.assert_calls(report, {"parent": 1000, "child": 1000})
        self.assertEqual((self.folder / "own").stat().st_size, 0)

    def test_jumps_out_of_a_signal_handler(self):
        report = self.profile(self.host("processes"), "jumps_out_of_handler")
        self.assert_calls(report, {"after": 10})
        self.assertEqual(report["threads"][0]["open"], [])

    def test_exit_while_threads_record(self):
        report = self.profile(self.host("processes"), "exits_while_threads_record")
        self.assertIn("at_exit", calls(report))
        self.assertNotIn("stack-switched", warnings(report))

    def test_the_programs_own_malloc(self):
        for clock in ("counter", "tick"):
            done = self.call(self.host("own_malloc"), LAPSE_CLOCK=clock, LAPSE_REPORT="stdout")
            self.assertIn("  malloc", done.stdout)


class Clang(Gcc):
    compiler = ["clang"]


class InASharedLibrary(Gcc):
    def build(self, source, output):
        library = output.with_suffix(".so")
        self.call(
            LAPSE,
            "cc",
            *"gcc -O2 -D_GNU_SOURCE -shared -fPIC".split(),
            source,
            "-lm",
            "-o",
            library,
        )
        self.call("gcc", library, "-o", output)


@not_sanitized
class HooksUnderCheckers(Case):
    def build(self, *compiler):
        source = SOURCE / "tests" / "programs" / "processes.c"
        self.call(LAPSE, "cc", *compiler, "-O1", "-D_GNU_SOURCE", source)

    def assert_is_silent(self, *command):
        done = self.call(*command, "short_threads", 8, LAPSE_REPORT="stdout")
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r" 80 [^\n]* step\n")

    def test_sanitizers_find_nothing(self):
        for sanitizer in ("address,undefined", "thread"):
            self.build("gcc", f"-fsanitize={sanitizer}")
            self.assert_is_silent("./a.out")

    def test_valgrind_finds_nothing(self):
        self.build("gcc")
        self.call("strip", "--strip-debug", "a.out")
        self.assert_is_silent("valgrind", "-q", "./a.out")


@not_sanitized
class Functions(Case):
    def build(self, text):
        (self.folder / "a.c").write_text(text)
        self.call(LAPSE, "cc", "gcc", "-O2", "a.c", "-o", "my app")

    def test_clones_count_toward_their_function(self):
        self.build(
            "#include <stdio.h>\n"
            "struct pair { int used, unused; };\n"
            '__attribute__((cold, noinline)) void rare(void) { puts("rare"); }\n'
            "__attribute__((noinline)) static int f(struct pair *p) { return p->used * 3; }\n"
            '__attribute__((noinline)) int split(int n) { if (n == 3) { rare(); puts(""); } return n; }\n'
            "int main(int argc, char **argv) { int sum = 0; for (int i = 0; i < 5; i++) {"
            " struct pair p = {argc + i}; sum += f(&p) + split(i); } return !sum; }\n"
        )
        self.assertRegex(self.call("nm", "my app").stdout, r"(?s) f\.isra\.0\n.* split\.cold")
        report = self.profile("./my app")
        self.assertEqual(calls(report), {"main": 1, "f": 5, "split": 5, "rare": 1})
        self.assertEqual(edge_calls(report)["split", "rare"], 1)

    def test_mutual_recursion_100000_deep(self):
        self.build(
            "volatile int sum; void odd(int n);\n"
            "__attribute__((noinline)) void even(int n) { odd(n - 1); sum++; }\n"
            "__attribute__((noinline)) void odd(int n) { if (n > 1) even(n - 1); sum++; }\n"
            "int main(void) { even(100000); return 0; }\n"
        )
        for clock in ("counter", "tick"):
            found = zones(self.profile("./my app", LAPSE_CLOCK=clock))
            for name in ("even", "odd"):
                self.assertEqual((found[name]["calls"], found[name]["max_depth"]), (50000, 50000))
                self.assertLessEqual(found[name]["total"], found["main"]["total"])

    def test_global_objects_and_thread_local_destructors(self):
        for compiler in ("g++", "clang++"):
            self.call(LAPSE, "cc", compiler, "-O1", SOURCE / "tests/programs/classes.cpp")
            report = self.profile("./a.out", LAPSE_CLOCK="os")
            marked = [zone for zone in report["zones"] if not zone.get("binary")]
            found = calls({"zones": marked})
            self.assertEqual(
                (found["geometry::Mesh::Mesh"], found["geometry::Mesh::~Mesh"]), (2, 2)
            )
            self.assertEqual(
                (warnings(report), [t["open"] for t in report["threads"]]), ({}, [[], []])
            )

    def test_a_program_that_is_started_through_the_loader_has_its_names(self):
        self.build("int main(void) { return 0; }")
        [loader] = re.findall(r"interpreter: (.*)]", self.call("readelf", "-l", "my app").stdout)
        self.assertEqual(calls(self.profile(loader, "./my app")), {"main": 1})


class Misuse(Case):
    def text_of(self, report, code):
        return next(w["text"] for w in report["warnings"] if w["code"] == code)

    def test_a_warning_without_a_line_names_the_zone_around_it(self):
        report = self.profile(UNUSUAL, "misuses_ends", LAPSE_MEMORY="256K")
        self.assertIn('an end inside "around"', self.text_of(report, "unmatched-end"))
        self.assertIn('inside "never ended"', self.text_of(report, "dropped-no-memory"))
        dropped = warnings(report)["dropped-no-memory"]
        self.assertEqual(calls(report)["never ended"] + dropped, 100000)

    @not_sanitized
    def test_hand_placed_zones_on_stacks_that_switch_unannounced(self):
        report = self.profile(UNUSUAL, "switches_stacks_unannounced")
        self.assertEqual(calls(report), {"scheduler": 1, "turn": 2, "task": 1})
        self.assertIn("lapse_fiber_switch", self.text_of(report, "stack-switched"))

    def test_the_stack_does_not_grow_when_longjmp_skips_many_begins(self):
        for clock in ("counter", "tick", "os"):
            report = self.profile(UNUSUAL, "jumps_past_begins", LAPSE_CLOCK=clock)
            self.assertEqual(set(calls(report).values()), {1000})
            self.assertLessEqual(zones(report)["request"]["max_depth"], 2)

    def test_recording_recovers_after_a_jump_out_of_the_clock_or_the_sink(self):
        report = self.profile(UNUSUAL, "jumps_out_of_callbacks")
        self.assertEqual(calls(report), {"outer": 1, "after the clock": 1, "after the sink": 1})

    def test_the_manual_lists_every_code(self):
        table = (SOURCE / "docs/reference.md").read_text().split("## Warnings")[1].split("## ")[0]
        listed = set(re.findall(r"`([a-z-]+)`", table))
        source = (SOURCE / "lib/view/notices.c").read_text()
        codes = set(re.findall(r'(?:\{|collector,)\s*"([a-z-]+)",', source)) - {"unknown"}
        self.assertEqual((codes - listed, "missing-end" in codes), (set(), True))


class Surroundings(Case):
    @not_sanitized
    def test_100000_short_threads(self):
        report = self.profile(
            UNUSUAL, "starts_threads", 100000, LAPSE_MEMORY="4M", LAPSE_CLOCK="os"
        )
        self.assertEqual((calls(report), warnings(report)), ({"task": 100000}, {}))

    def test_a_message_that_cannot_be_printed_is_in_the_profile(self):
        self.call(UNUSUAL, "replaces_its_streams", "own", LAPSE_DIR="absent", LAPSE_REPORT="report")
        report = (self.folder / "report").read_text()
        self.assertRegex(report, r"cannot keep a profile in .*absent.*\[message-withheld")
        self.assertIn("[not-kept", report)

    def test_a_pending_cancellation_does_not_stop_exit(self):
        self.call(UNUSUAL, "exits_while_cancelled", LAPSE_REPORT="report", status=7)
        self.assertIn("  zone\n", (self.folder / "report").read_text())

    def test_a_closed_pipe_leaves_no_signal_pending(self):
        self.call(UNUSUAL, "echoes_with_sigpipe_blocked")

    def assert_runs_on(self, cause, *arguments, **keywords):
        done = self.call(UNUSUAL, *arguments, LAPSE_REPORT="stdout", **keywords)
        self.assertRegex(done.stderr, f"^lapse: [^\n]*{cause}[^\n]*\n$")
        self.assertIn("  zone\n", done.stdout)

    @not_sanitized
    def test_the_program_keeps_most_of_a_limit_on_address_space(self):
        before = limit(resource.RLIMIT_AS, 100 << 20)
        self.assert_runs_on("resource limits", "needs_its_memory", 70, before=before)

    @not_sanitized
    def test_the_program_keeps_most_of_a_limit_on_locked_memory(self):
        if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 8 << 20:
            self.skipTest("the limit on locked memory is below 8 MB")
        before = limit(resource.RLIMIT_MEMLOCK, 8 << 20)
        self.assert_runs_on("resource limits", "locks_its_memory", 5, before=before)

    @not_sanitized
    def test_no_descriptor_is_free(self):
        self.assert_runs_on("Too many open files", "has_no_descriptors")

    def test_a_ticker_that_has_gone_is_a_warning(self):
        (self.folder / "ticker").write_bytes(bytes(4096))
        variables = {"LAPSE_CLOCK": "tick", "LAPSE_TICKER": "ticker"}
        host = self.start(program("processes_static"), "counts_signals", 15, **variables)
        self.assertEqual(host.stdout.readline(), "ready\n")
        wait_until(lambda: "ticker-stopped" in warnings(self.report(host.pid)))

    @not_thread_sanitized
    def test_a_plugin_is_unloaded_while_a_thread_ends_in_its_copy(self):
        plugin = program("libplugin_first.so")
        report = self.profile(UNUSUAL, "unloads_as_a_thread_ends", plugin)
        self.assertEqual(calls(report), {"first plugin": 1})

    def test_a_plugins_clock_and_sink_are_not_called_once_it_is_gone(self):
        plugins = [program(f"libplugin_{name}.so") for name in ("first", "second")]
        report = self.profile(UNUSUAL, "outlives_a_plugins_callbacks", *plugins)
        self.assertEqual(calls(report), {"first plugin": 1, "second plugin": 1, "after": 2})
        self.assertEqual(self.ran.stderr.count("] after: "), 2)
        self.assertIn("clock-unloaded", warnings(report))

    def test_a_read_only_folder(self):
        script = f"mkdir ro && mount -t tmpfs -o ro none ro && LAPSE_DIR=ro {FIGURES} known"
        done = self.call(*self.in_own_mounts(script), LAPSE_REPORT="stdout")
        self.assertRegex(done.stderr, "^lapse: [^\n]*Read-only[^\n]*\n$")
        self.assertIn("  parse\n", done.stdout)

    @not_sanitized
    def test_a_reused_pid_overwrites_nothing_and_revives_nobody(self):
        unshare = ["unshare", "--map-root-user", "--pid", "--fork"]
        if subprocess.run(unshare + ["true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a pid namespace")
        for _ in range(2):
            self.call(*unshare, program("processes_static"), "dies", 0, LAPSE_DIR=".", status=3)
        processes = self.report(".")["processes"]
        self.assertEqual([(p["pid"], p["state"]) for p in processes], [(1, "unknown")] * 2)

    @not_sanitized
    @unittest.skipUnless(os.path.exists("/usr/share/i18n/locales"), "no sources of locales")
    def test_a_decimal_comma_changes_no_output(self):
        self.call("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")
        comma = {"LOCPATH": self.folder, "LC_ALL": "comma"}
        echo = {"LAPSE_ECHO": "zone", "LAPSE_ECHO_SMOOTH": "0.5", "LAPSE_REPORT": "stdout"}
        self.profile(UNUSUAL, "uses_its_locale", **comma, **echo)
        self.assertRegex(self.ran.stderr, r"zone: 1\.50 .s, average 1\.50")
        self.assertIn(" 1.50 ", self.ran.stdout)
        for format in ("json", "csv"):
            command = [LAPSE, "report", "run.lapse", "--format", format]
            self.assertEqual(self.call(*command, **comma).stdout, self.call(*command).stdout)
