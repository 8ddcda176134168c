"""`lapse run --memory`, on programs whose allocations are known."""

import functools
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from counting import Counted, built
from support import BUILD, LAPSE, SOURCE, not_sanitized, wait_until, warnings, zones

BUILT = tempfile.TemporaryDirectory()
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
MEASURES = ("allocated", "allocations", "peak", "leaked")
EACH_KIND = {
    "allocations": {"use_malloc_family": 10, "use_new": 5, "ask_too_much": 1, "hold": 1, "leak": 1},
    "allocated": {
        "use_malloc_family": 15_520,
        "use_new": 1_492,
        "ask_too_much": 700,
        "hold": 1_000_000,
        "leak": 5000,
    },
    "peak": {"ask_too_much": 700, "hold": 1_000_000},
    "leaked": {"ask_too_much": 700, "leak": 5000},
}


@functools.cache
def allocating(*flags):
    output = Path(tempfile.mkdtemp(dir=BUILT.name)) / "allocating"
    source = SOURCE / "tests/programs/allocating.cpp"
    command = [os.environ["CXX"], "-O2", "-g", "-pthread", f"-I{SOURCE}/include", source]
    # The linker warns of dlopen and getpwuid in a static program, which never calls them.
    errors = subprocess.DEVNULL if "-static" in flags else None
    subprocess.run(
        [*command, *(flags or ["-DLAPSE_ENABLED=0"]), "-o", output], check=True, stderr=errors
    )
    return output


def denying():
    return built("../deny_perf.c")


class MemoryCase(Counted):
    def measure(self, *command, how="--memory=all", options=(), **keywords):
        self.found = self.count(*command, options=[how, *options], **keywords)
        return self.found["memory"]

    def selves(self, event, binary="allocating"):
        """Of the program's own functions."""
        found = self.report("run.lapse", "--event", event)["zones"]
        return {z["name"]: z["self"] for z in found if z["self"] and binary in (z["binary"] or "")}

    def assert_each_kind(self, *measures):
        for name in measures or MEASURES:
            self.assertEqual(self.selves(name), EACH_KIND[name], name)


class Exact(MemoryCase):
    def test_each_way_to_allocate_is_charged_to_its_caller(self):
        memory = self.measure(allocating(), "each-kind")
        self.assertEqual(self.ran.stdout, "done\n")
        self.assert_each_kind()
        self.assertEqual(memory["leaked"], 5700, "the runtime's own blocks are no leak")
        qualities = {each["name"]: each["quality"] for each in self.found["measures"]}
        self.assertEqual({qualities[name] for name in MEASURES}, {"exact"})

    def test_the_report_keeps_neighbouring_paths_and_measures_apart(self):
        self.measure(allocating(), "each-kind")
        listed = self.ran.stderr.split("the most allocations:\n")[1].split("\n\n")[0]
        self.assertRegex(listed, r"^ +10 .* use_malloc_family ← main\n +5 .* use_new ← main")
        self.assertRegex(self.ran.stderr, r"leaked.*:\n.* 87.7% +leak ← main\n +700 B .* ask_too")

    def test_other_allocators(self):
        for name in "libjemalloc.so.2", "libmimalloc.so.2", "libtcmalloc_minimal.so.4":
            with self.subTest(name):
                if not (LIBRARIES / name).exists():
                    self.skipTest(f"needs {name}")
                self.measure("env", f"LD_PRELOAD={name}", allocating(), "each-kind")
                self.assert_each_kind("allocated", "allocations", "leaked")
                self.measure(allocating("-DLAPSE_ENABLED=0", f"-l:{name}"), "each-kind")
                self.assert_each_kind()

    def test_without_counted_calls_or_perf_events(self):
        self.measure(allocating(), "each-kind", options=["--calls", "none"])
        self.assert_each_kind()
        self.assertEqual(
            self.measure(allocating(), "each-kind", wrapper=[denying()])["leaked"], 5700
        )
        self.assertIn("sampled-by-signal", warnings(self.found))
        self.assert_each_kind()

    def test_threads_and_a_child_that_frees_an_inherited_block(self):
        self.measure(allocating(), "threads", 200_000)
        counts = self.selves("allocations")
        self.assert_has(counts, {"churn": 1_000_000, "hold": 4, "leak": 1})
        self.assertEqual(self.selves("leaked"), {"leak": 300})
        self.assertIn("in use at its processes' peaks, added up.", self.ran.stderr)
        self.assertNotIn("allocations-lost", warnings(self.found))

    def test_threads_that_are_killed_as_they_allocate_lose_nothing(self):
        for _ in range(5):
            self.measure(allocating(), "killed-busy", status=128 + signal.SIGKILL)
            self.assertEqual(self.selves("leaked")["leak"], 800_000)
            self.assertNotIn("allocations-lost", warnings(self.found))

    def test_children_that_are_killed_as_they_allocate_hold_up_no_others(self):
        self.measure("sh", "-c", f"for i in $(seq 25); do {allocating()} killed-busy; done; true")
        self.assertEqual(self.selves("leaked")["leak"], 25 * 800_000)
        self.assertNotIn("allocations-lost", warnings(self.found))

    def test_what_libc_keeps_is_no_leak_but_what_it_hands_out_is(self):
        self.assertEqual(self.measure(allocating(), "libc")["leaked"], len("libc") + 1)

    def test_exec_ends_a_heap_without_a_leak(self):
        self.measure(allocating(), "exec")
        self.assertEqual(self.selves("peak"), {"hold": 3_000_000})
        self.assert_each_kind("leaked")

    def test_deep_stacks_and_fibers_have_whole_paths(self):
        self.measure(allocating(), "stacks")
        found = zones(self.report("run.lapse", "--event", "allocations"))
        self.assertEqual([found[name]["total"] for name in ("descend", "on_fiber")], [300, 1000])
        self.assertEqual(found["main"]["total"], 300)

    @not_sanitized
    def test_pools_in_a_program_with_zones(self):
        library = BUILD / "lib"
        for flags in (
            [library / "liblapse.a"],
            [library / "liblapse.a", "-no-pie"],
            [library / "liblapse.so", f"-Wl,-rpath,{library}"],
        ):
            with self.subTest(flags):
                self.call(allocating(*flags), "pool")
                self.measure(allocating(*flags), "pool")
                found = zones(self.report("run.lapse", "--event", "leaked"))
                self.assertEqual(found["(pool particles)"]["self"], 3 * 64)
                self.assertEqual(found["take_from_pool"]["total"], 3 * 64)
                self.assertEqual(found["hold"]["self"], 640)

    def test_a_gate_needs_one_run_of_each(self):
        for name, rounds in ("before", 1), ("after", 2):
            self.measure(allocating(), "mix", rounds)
            (self.folder / "run.lapse").rename(self.folder / f"{name}.lapse")
        gate = [LAPSE, "diff", "--event", "allocated", "--fail-above", "10"]
        self.assertIn("churn", self.call(*gate, "before.lapse", "after.lapse", status=1).stdout)
        self.call(*gate, "before.lapse", "before.lapse")


class Sampled(MemoryCase):
    def test_sums_are_exact_and_paths_are_near(self):
        exact = self.measure(allocating(), "mix", 50)
        memory = self.measure(allocating(), "mix", 50, how="--memory")
        for name in "allocated", "allocations":
            self.assertEqual(memory[name], exact[name])
        self.assertAlmostEqual(self.selves("allocated")["large_and_rare"], 2e6, delta=4e5)
        self.assertAlmostEqual(self.selves("allocations")["small_and_frequent"], 5e4, delta=1e4)
        self.assertEqual(self.selves("leaked"), {"leak": 600_000})
        report = self.report("run.lapse", "--event", "allocated")
        self.assertLess(report["samples"], 100_000)
        self.assertIn("come from a sample", self.ran.stderr)

    def test_hotspots_takes_it_and_the_allocators_time_stays_with_its_caller(self):
        ran = self.call(LAPSE, "hotspots", "--memory", "--", allocating(), "mix", 2000)
        self.assertIn("the most allocations", ran.stderr)
        edges = self.report("hotspots.lapse")["edges"]
        callers = {edge["caller"] for edge in edges if edge["callee"] == "malloc" and edge["total"]}
        self.assertIn("small_and_frequent", callers)
        self.assertNotIn("(lapse)", callers)

    def test_a_killed_program_keeps_its_figures(self):
        self.measure(allocating(), "killed", 300_000, how="--memory", status=128 + signal.SIGKILL)
        self.assertEqual(self.selves("allocations"), {"churn": 300_000, "leak": 1})
        self.assertEqual(self.selves("leaked"), {"leak": 800_000})

    def test_one_run_names_the_lock_the_busy_path_and_the_leak(self):
        self.measure(allocating(), "serve", 150, how="--memory")
        self.assertRegex(self.ran.stderr, r"store_lock\n.*waited in write_to_store")
        self.assertRegex(self.ran.stderr, r"the most allocations:\n.* parse_request")
        self.assertRegex(self.ran.stderr, r"leaked.*:\n.* remember_session")

    def test_a_stretch_has_the_whole_peak_and_only_its_own_allocations(self):
        script = "import os, sys; held = bytearray(9**8); print(os.getpid(), flush=True); input()"
        run = self.start(LAPSE, "run", "--memory", "--", "/usr/bin/python3", "-c", script)
        self.addCleanup(run.communicate, "\n")
        pid = run.stdout.readline().strip()

        def memory(*options):
            command = [LAPSE, "report", pid, "--format", "json", *options]
            done = subprocess.run(command, capture_output=True)
            return done.returncode == 0 and json.loads(done.stdout)["memory"]

        wait_until(lambda: (memory() or {}).get("peak", 0) > 9**8)
        stretch = memory("--for", "1s")
        self.assertLess(stretch["allocated"], 9**7)
        self.assertGreater(min(stretch["peak"], stretch["leaked"]), 9**8)

    def test_a_merge_with_a_run_without_memory_shows_no_part_as_the_whole(self):
        self.measure(allocating(), "each-kind")
        (self.folder / "run.lapse").rename(self.folder / "with.lapse")
        self.count(allocating(), "each-kind")
        self.call(LAPSE, "merge", "-o", "both.lapse", "with.lapse", "run.lapse")
        self.assertIsNone(self.report("both.lapse")["memory"])
        self.assertIn("'leaked'", self.refusal("report", "both.lapse", "--event", "leaked"))

    def test_every_format_takes_the_measures(self):
        self.measure(allocating(), "each-kind", how="--memory")
        folded = self.call(
            LAPSE, "export", "run.lapse", "-o", "-", "--format", "folded", "--event", "leaked"
        )
        self.assertRegex(folded.stdout, r"main;leak 5000\n")
        self.call(LAPSE, "graph", "run.lapse", "--event", "peak", "-o", "peak.dot")
        self.assertIn("hold", (self.folder / "peak.dot").read_text())


class Hosts(MemoryCase):
    def assert_unseen(self, name):
        (warning,) = (w for w in self.found["warnings"] if w["code"] == "allocations-unseen")
        self.assertIn(name, warning["text"])

    def test_an_allocator_that_cannot_be_seen_is_no_zero(self):
        static = allocating("-DLAPSE_ENABLED=0", "-static")
        self.assertIsNone(self.measure(static, "each-kind"))
        self.assert_unseen("allocating")
        self.assertIsNotNone(self.measure("sh", "-c", f"{static} each-kind; true"))
        self.assert_unseen("allocating")

    @not_sanitized
    def test_a_malloc_in_the_program_itself_is_no_zero(self):
        self.assertIsNone(self.measure(built("own_allocator.c")))
        self.assert_unseen("program")

    def test_brief_children_are_all_seen_without_perf_events(self):
        memory = self.measure(allocating(), "forks", 1500, wrapper=[denying()])
        self.assertEqual(memory["leaked"], 1_500_000)
        self.assertNotIn("allocations-unseen", warnings(self.found))

    def test_plugins_that_take_turns_at_one_address(self):
        paths = []
        for name in "leak", "drip":
            paths.append(allocating("-DLAPSE_ENABLED=0", "-shared", "-fPIC", f"-Dleak={name}"))
        for wrapper in [], [denying()]:
            with self.subTest(wrapper):
                self.measure(allocating(), "plugins", 200, *paths, wrapper=wrapper)
                self.assertEqual(self.selves("leaked"), {"leak": 100_000, "drip": 300_000})

    def test_a_plugin_keeps_its_own_new(self):
        flags = ["-shared", "-fPIC"]
        plugin = built("own_new.cpp", *flags, compiler=os.environ["CXX"], name="own_new.so")
        script = (
            "import ctypes as c, sys; c.CDLL('libstdc++.so.6'); print(c.CDLL(sys.argv[1]).run())"
        )
        self.measure("/usr/bin/python3", "-c", script, plugin, how="--memory")
        self.assertEqual(self.ran.stdout, "1\n")

    def test_the_environment_gains_only_the_settings_for_zones(self):
        plain = self.call("env", XDG_CACHE_HOME=self.folder).stdout
        self.measure("env")
        settings = ("LAPSE_DIR=", "LAPSE_CLOCK=", "LAPSE_TIMELINE=", "LAPSE_MEMORY=")
        seen = {line for line in self.ran.stdout.splitlines() if not line.startswith(settings)}
        self.assertEqual(seen, set(plain.splitlines()))

    def test_a_stopped_lapse_holds_nothing_up_for_long_and_says_so(self):
        run = self.start(
            LAPSE, "run", "--memory=all", "-o", "run.lapse", allocating(), "pause", 10**6
        )
        self.assertEqual(run.stdout.readline(), "ready\n")
        run.send_signal(signal.SIGSTOP)
        wait_until(lambda: ") T " in Path(f"/proc/{run.pid}/stat").read_text())
        print(file=run.stdin, flush=True)
        self.assertEqual(run.stdout.readline(), "done\n")
        run.send_signal(signal.SIGCONT)
        run.communicate()
        report = self.report()
        self.assertIn("allocations-lost", warnings(report))
        self.assertAlmostEqual(report["memory"]["allocations"], 2 * 10**6, delta=8)

    def test_requests_that_cannot_be_met(self):
        self.assertIn("--memory=all", self.refusal("run", "--memory=some", "true"))
        self.assertIn("Add --memory", self.refusal("run", "--event", "leaked", "true"))
        self.assertIn("does not see", self.refusal("run", "--memory", "--engine", "zones", "true"))
        self.assertIsNone(self.count("true")["memory"])
