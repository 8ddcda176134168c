"""The sampler's counts of calls are exact, or else null."""

import os
import platform
import shutil
import subprocess

from counting import CC, Counted, built, note_of, with_plugins
from support import LAPSE, SOURCE, calls, edge_calls, zones

PLAIN = {"leaf": 1300, "tail_caller": 300, "by_pointer": 50, "both_ways": 25, "recurse": 100}
PLAIN_EDGES = {
    ("call_leaf", "leaf"): 1000,
    ("tail_caller", "leaf"): 300,
    ("plain", "both_ways"): 20,
    ("recurse", "recurse"): 99,
    ("use_libc", "malloc"): 70,
    ("use_libc", "free"): 70,
    ("use_libc", "getppid"): 1,
}


class Builds(Counted):
    def assert_plain(self, report):
        self.assert_has(calls(report), PLAIN | {"main": 1, "compare": int(self.ran.stdout)})
        self.assert_has(edge_calls(report), PLAIN_EDGES)

    def test_each_way_of_compiling_and_linking(self):
        ways = ["-O0", "-O1", "-O3", "-Os", "-fno-plt", "-fcf-protection -Wl,-z,ibtplt,-z,now"]
        ways += ["-no-pie -fno-pie", "-rdynamic -Wl,-z,pack-relative-relocs", "-DMOCKS"]
        builds = [(CC, flags) for flags in ways + ["-flto", "-fno-asynchronous-unwind-tables"]]
        if shutil.which("clang") and shutil.which("ld.lld"):
            builds += [("clang", flags) for flags in ("-O0", "-Os", "-fuse-ld=lld -fno-plt")]
        for compiler, flags in builds:
            with self.subTest(compiler=compiler, flags=flags):
                program = built("calls.c", *flags.split(), compiler=compiler)
                self.assert_plain(self.count(program, "plain"))

    def test_a_stripped_program_has_the_same_counts(self):
        program = built("calls.c")
        self.call("strip", program, "-o", "bare")
        lines = self.call("nm", "--defined-only", program).stdout.splitlines()
        names = {line.split()[2]: f"bare+{int(line.split()[0], 16):#x}" for line in lines}
        found = calls(self.count("./bare", "plain"))
        self.assert_has(found, {names[name]: count for name, count in PLAIN.items()})

    def test_where_perf_event_open_is_denied(self):
        self.call(CC, SOURCE / "tests/programs/deny_perf.c", "-o", "deny")
        self.assert_plain(self.count(built("calls.c"), "plain", wrapper=["./deny"]))
        report = self.count(built("calls.c"), "threads", wrapper=["./deny"])
        self.assertEqual(calls(report)["leaf"], 20_000_000)

    def test_system_libraries_have_totals_only_when_asked_for(self):
        report = self.count(built("calls.c"), "plain")
        self.assertIsNone(calls(report)["getppid"])
        self.assertIn("`--calls all`", note_of(report))
        report = self.count(built("calls.c"), "plain", options=["--calls", "all"])
        self.assert_plain(report)
        self.assert_has(calls(report), {"getppid": 1, "qsort": 1})
        self.assertNotIn("`--calls all`", note_of(report))

    def test_calls_none_changes_no_code(self):
        program = built("calls.c")
        alone = self.call(program, "code_bytes").stdout
        report = self.count(program, "code_bytes", options=["--calls", "none"])
        self.assertEqual(self.ran.stdout, alone)
        self.assertNotIn("calls", [measure["name"] for measure in report["measures"]])
        self.count(program, "code_bytes")
        self.assertNotEqual(self.ran.stdout, alone)

    def test_a_static_program_is_sampled_and_its_calls_are_unknown(self):
        report = self.count(built("calls.c", "-static", "-w", "-Wl,--no-warnings"), "threads")
        if "leaf" not in zones(report):
            self.skipTest("perf_event_open is denied")
        self.assertEqual(set(calls(report).values()), {None})
        self.assertIn("static", note_of(report))

    def test_a_program_that_also_ran_uncounted_has_no_count(self):
        program = built("calls.c")
        loader = f"/lib64/ld-linux-{platform.machine().replace('_', '-')}.so.2"
        report = self.count("sh", "-c", f"{program} plain; {loader} {program} once")
        if "sampled-by-signal" not in str(report["warnings"]):
            self.assertIsNone(calls(report).get("leaf"))
            self.assertIsNone(edge_calls(report).get(("call_leaf", "leaf")))

    def test_binaries_that_the_counter_once_left_alone_have_no_count(self):
        shutil.copy(built("plugin.c", "-shared", "-fPIC", "-DNAME=small"), self.folder / "small.so")
        once = f"LD_PRELOAD=./small.so {built('calls.c')} plain"
        self.assertEqual(calls(self.count("sh", "-c", once))["small_start"], 1)
        report = self.count("sh", "-c", f"{once}; GLIBC_TUNABLES=glibc.cpu.hwcaps=SHSTK {once}")
        self.assert_has(calls(report), {"leaf": None, "small_start": None})
        self.assertIsNone(edge_calls(report)["call_leaf", "leaf"])

    def test_what_a_resolver_calls_has_no_count(self):
        report = self.count(built("resolved.c"))
        self.assert_has(calls(report), {"helper": None, "inner_helper": None, "chosen": 1})
        self.assert_has(
            edge_calls(report), {("main", "helper"): 1, ("helper", "inner_helper"): None}
        )

    def test_vtables_that_hold_distances(self):
        if not shutil.which("clang++"):
            self.skipTest("clang is not installed")
        flags = "-fexperimental-relative-c++-abi-vtables", "-fno-rtti"
        report = self.count(built("virtuals.cpp", *flags, compiler="clang++"))
        self.assert_has(calls(report), {"Shape::grow": 11, "Shape::shrink": 11})

    def test_the_gate_needs_one_run_a_side(self):
        for name, times in ("before", 10), ("same", 10), ("after", 12):
            self.count("sh", "-c", f"{built('calls.c')} plain;" * times)
            os.rename(self.folder / "run.lapse", self.folder / f"{name}.lapse")
        gate = [LAPSE, "diff", "--event", "calls", "--fail-above", "1", "before.lapse"]
        self.call(*gate, "same.lapse")
        self.assertIn("leaf", self.call(*gate, "after.lapse", status=1).stdout)

    def test_options_that_do_not_go_together(self):
        self.assertIn("own", self.refusal("run", "--calls", "some", "true"))
        self.assertIn("--calls", self.refusal("run", "--calls=all", "--engine=callgrind", "true"))
        self.assertIn("--event", self.refusal("run", "--calls=none", "--event=calls", "true"))


class Flow(Counted):
    def leaf_calls(self, way, **keywords):
        report = self.count(built("calls.c"), way, **keywords)
        self.assertEqual(edge_calls(report).get(("call_leaf", "leaf")), calls(report)["leaf"])
        return calls(report)["leaf"]

    def test_threads_count_apart_and_stubs_are_one_row(self):
        self.assertEqual(self.leaf_calls("threads"), 20_000_000)
        report = self.report()
        threads = self.report("run.lapse", "--threads")["threads"]
        self.assertEqual([calls(each).get("leaf") for each in threads].count(5_000_000), 4)
        self.assertGreater(zones(report)["(lapse)"]["self"], 0)
        self.assertNotIn("(generated code)", zones(report))
        # A thread's first instructions have no rule to unwind by.
        cut = zones(report).get("(truncated)", {"total": 0})["total"]
        self.assertLess(cut, zones(report)["(lapse)"]["self"] / 5)
        self.assertIn(("call_leaf", "(lapse)"), edge_calls(report))

    def test_short_threads_take_no_lasting_memory(self):
        self.assertEqual(self.leaf_calls("short_threads"), 30_000)
        self.assertLess(int(self.ran.stdout), 256)

    def test_forks(self):
        self.assertEqual(self.leaf_calls("forks"), 50_000_107)

    def test_each_way_to_start_a_program_even_with_no_environment(self):
        self.assertEqual(self.leaf_calls("execs"), 1004)

    def test_a_thread_without_storage_of_its_own_makes_all_unknown(self):
        report = self.count(built("calls.c"), "bare_clone")
        self.assertEqual(set(calls(report).values()), {None})

    def test_longjmp(self):
        self.assert_has(
            calls(self.count(built("calls.c"), "jumps")), {"jump_out": 500, "leaf": 500}
        )

    def test_signal_handlers(self):
        self.assertEqual(self.leaf_calls("signals"), int(self.ran.stdout))

    def test_fibers_that_change_threads(self):
        self.assertEqual(self.leaf_calls("fibers"), 400)

    def test_kill(self):
        self.assertEqual(self.leaf_calls("killed", status=137), 2345)
        self.assertNotIn("--calls none", self.ran.stderr)

    def test_a_daemon_that_locks_itself_in(self):
        self.assertEqual(self.leaf_calls("daemon_in_sandbox"), 200)

    def test_counts_that_had_no_place_make_all_unknown(self):
        report = self.count(built("calls.c"), "without_blocks")
        self.assertEqual(set(calls(report).values()) | set(edge_calls(report).values()), {None})

    def test_exceptions(self):
        report = self.count(built("throwing.cpp", "-fnon-call-exceptions", compiler="g++"))
        self.assert_has(calls(report), {"thrower": 100, "Guard::~Guard": 100, "load": 50})
        expected = {("guarded", "Guard::~Guard"): 100, ("main", "caught"): 60}
        self.assert_has(edge_calls(report), expected | {("thrower", "__cxa_throw"): 50})

    def test_plugins_that_come_and_go(self):
        report = self.count(with_plugins(), "plugins")
        expected = {"small_start": 20, "small_inner": 80, "large_start": 20, "large_inner": 40}
        self.assert_has(calls(report), expected | {"leaf": int(self.ran.stdout)})
        binaries = {zone["id"]: os.path.basename(zone["binary"] or "") for zone in report["zones"]}
        found = {
            (binaries[edge["caller_id"]], binaries[edge["callee_id"]]): edge["calls"]
            for edge in report["edges"]
            if edge["callee"] == "plugin_shared"
        }
        self.assertEqual(found, {("small.so", "small.so"): 120, ("large.so", "large.so"): 40})

    def test_a_plugin_whose_file_is_replaced_by_an_equal_one(self):
        shutil.copy(built("plugin.c", "-shared", "-fPIC", "-DNAME=small"), self.folder / "small.so")
        report = self.count(built("calls.c"), "replaced_plugin")
        self.assert_has(calls(report), {"small_start": 30, "plugin_run": 30})

    def test_a_plugin_that_is_overwritten_before_its_names_are_read(self):
        shutil.copy(built("plugin.c", "-shared", "-fPIC", "-DNAME=small"), self.folder / "small.so")
        report = self.count(built("calls.c"), "overwritten_plugin")
        self.assertIn(calls(report)["plugin_run"], (None, 2))
        self.assertIn(edge_calls(report)["plugin_run", "small_inner"], (None, 2))
        self.assertEqual("changed during" in note_of(report), calls(report)["plugin_run"] is None)

    def test_a_plugin_in_several_namespaces(self):
        if tuple(map(int, platform.libc_ver()[1].split("."))) < (2, 35):
            self.skipTest("this loader does not list its namespaces")
        for which in "own", "all":
            report = self.count(with_plugins(), "namespaces", options=["--calls", which])
            self.assert_has(calls(report), {"small_start": 4, "plugin_run": 4, "plugin_shared": 8})
            self.assertEqual(edge_calls(report)["plugin_run", "plugin_shared"], 8)


class Traps(Counted):
    COUNTS = {
        "loops_at_start": 5,
        "fallen_into": 10,
        "has_cold_piece": 5,
        "uses_red_zone": 5,
        "changes_nothing": 5,
        "calls_at_once": 10,
        "gives_return_address": 10,
        "is_tiny": 10,
        "branches_at_once": 10,
        "jumped_to": 5,
        "called_unseen": 10,
        "helper": 15,
        "holds_data": 10,
        "loops_into_start": 10,
        "loops_by_table": 10,
        "entered_by_another": 10,
        "jumps_along": 10,
    }

    def test_the_program_is_unharmed_and_no_count_is_wrong(self):
        for flags in [], ["-s"], ["-no-pie", "-fno-pie"], ["-no-pie", "-fno-pie", "-s"]:
            with self.subTest(flags):
                program = built("traps.c traps.S", *flags)
                report = self.count(program)
                alone = subprocess.run([program], capture_output=True, text=True, check=True)
                self.assertEqual(self.ran.stdout, alone.stdout)
                if "-s" in flags:
                    self.assert_none_is_wrong(report, built("traps.c traps.S", *flags[:-1]))
                else:
                    self.assert_has(calls(report), self.COUNTS)
                    self.assertEqual(edge_calls(report)["jumps_short", "jumped_to"], 5)
                    for name in "reads_itself", "takes_zero", "has_no_bounds":
                        self.assertIsNone(calls(report).get(name), name)

    def assert_none_is_wrong(self, stripped, whole):
        found = calls(stripped)
        lines = self.call("nm", "--defined-only", whole).stdout.splitlines()
        counts = {
            line.split()[2]: found.get(f"program+{int(line.split()[0], 16):#x}") for line in lines
        }
        known = {name: count for name, count in self.COUNTS.items() if counts[name] is not None}
        self.assert_has(counts, known | {"has_cold_piece.cold": None, "uses_red_zone.cold": None})
        self.assertGreater(len(known), 12)
