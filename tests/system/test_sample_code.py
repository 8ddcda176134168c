"""What the sampler calls the code at an address."""

import os
import platform
import re
import resource
import shutil
import unittest
from pathlib import Path

from support import LAPSE, MS, SOURCE, Case, limit, needs_root, warnings, zones

PROGRAMS = SOURCE / "tests/programs/code"
GENERATED = "(generated code)"
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
x86_only = unittest.skipUnless(platform.machine() == "x86_64", "it has x86-64 instructions")


class Sampled(Case):
    def build(self, source, *flags, output="program"):
        self.call(os.environ["CC"], "-O2", PROGRAMS / source, "-o", output, *flags)

    def build_plugin(self, name, *flags):
        self.build("shares.c", "-shared", "-fPIC", "-Dmain=unused", f"-DHEAVY={name}",
                   f"-Wl,--defsym=run={name}", *flags, output=f"{name}.so")  # fmt: skip

    def sample(self, *command, user=(), **keywords):
        lapse = LAPSE
        if user:
            lapse = shutil.copy(LAPSE, self.folder)
            self.folder.chmod(0o777)
        self.ran = self.call(*user, lapse, "run", "-o", "run.lapse", "--", *command, **keywords)
        report = self.report()
        if {"sampled-by-signal", "not-sampled"} & set(warnings(report)):
            self.skipTest("perf_event_open is denied")
        return zones(report)

    def assert_ms(self, found, name, ms, figure="total"):
        self.assertIn(name, found)
        self.assertAlmostEqual(found[name][figure] / MS, ms, delta=0.35 * ms, msg=name)

    def assert_shares(self, found, heavy="heavy", light="light"):
        self.assert_ms(found, heavy, 80)
        self.assert_ms(found, light, 40)

    def addresses(self):
        lines = self.call("nm", "--defined-only", "program").stdout.splitlines()
        return {line.split()[2]: int(line.split()[0], 16) for line in lines}


class Binaries(Sampled):
    def test_each_way_of_linking_has_names_and_groups_by_function_when_stripped(self):
        ways = [[], ["-no-pie"], ["-static"], ["-pie", "-Wl,-Ttext-segment=0x7000000"]]
        for flags in ways + [["-fuse-ld=lld"]] * bool(shutil.which("ld.lld")):
            with self.subTest(flags):
                self.build("shares.c", *flags)
                self.call("strip", "program", "-o", "bare")
                found = self.sample("sh", "-c", "./program; ./bare")
                self.assert_shares(found)
                at = self.addresses()
                heavy = f"bare+{at['heavy']:#x}"
                self.assert_shares(found, heavy, f"bare+{at['light']:#x}")
                self.assertEqual(found[heavy]["binary"], str(self.folder / "bare"))

    def test_a_program_that_is_cut_off_after_its_last_segment_groups_by_function(self):
        self.build("shares.c")
        at = self.addresses()
        segments = re.findall(
            r"LOAD +(\w+) \w+ \w+ (\w+)", self.call("readelf", "-lW", "program").stdout
        )
        os.truncate(self.folder / "program", sum(int(word, 16) for word in segments[-1]))
        names = [f"program+{at[name]:#x}" for name in ("heavy", "light")]
        self.assert_shares(self.sample("./program"), *names)

    def test_a_debug_file_beside_the_program_gives_names(self):
        self.build("shares.c", "-g")
        self.call("objcopy", "--only-keep-debug", "program", "program.debug")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program")
        found = self.sample("./program")
        self.assert_shares(found)
        self.assertEqual(found["heavy"]["file"], str(PROGRAMS / "shares.c"))

    @x86_only
    def test_library_functions_stubs_pieces_and_the_vdso_have_the_names_that_people_know(self):
        for flags in ([], ["-static"]):
            with self.subTest(flags):
                self.build("outside.c", "-fno-builtin", *flags)
                found = self.sample("./program")
                rows = self.report()["zones"]
                self.assertEqual([row["name"] for row in rows].count("split"), 1)
                for name, ms in {"split": 60, "sizeless": 30, "memcpy": 30}.items():
                    self.assert_ms(found, name, ms)
                self.assertLessEqual({"malloc", "free"}, set(found))
                self.assertGreater(found["strlen@plt"]["self"], 10 * MS)
                in_vdso = [row for row in rows if row["binary"] == "[vdso]"]
                self.assertIn("clock_gettime", [row["name"] for row in in_vdso])
                self.assertGreater(found["main"]["total"], 150 * MS)

    def test_inlined_functions_are_frames_on_request(self):
        self.build("shares.c", "-g")
        self.assertNotIn("middle", self.sample("./program"))
        report = self.report("run.lapse", "--inlined")
        self.assert_ms(zones(report), "burn", 120)
        self.assert_ms(zones(report), "middle", 80)
        edges = {(edge["caller"], edge["callee"]) for edge in report["edges"]}
        self.assertLessEqual({("heavy", "middle"), ("middle", "burn"), ("light", "burn")}, edges)


class Changes(Sampled):
    def test_a_program_that_is_deleted_or_replaced_as_it_starts_keeps_its_names(self):
        for flag in ("-Wl,--build-id", "-Wl,--build-id=none"):
            for change in ("rm program", "mv other program"):
                with self.subTest(flag=flag, change=change):
                    self.build("shares.c", flag)
                    self.build("shares.c", flag, "-DHEAVY=wrong", output="other")
                    found = self.sample("./program", change)
                    self.assert_shares(found)
                    self.assertNotIn("wrong", found)

    def test_a_twin_that_replaces_the_program_before_lapse_looks_does_not_give_its_names(self):
        self.build("shares.c", "-Wl,--build-id=0x1234567890abcdef")
        self.build("shares.c", "-Wl,--build-id=0x1234567890abcdef", "-DHEAVY=wrong", output="other")
        # The program does the replacing while lapse is stopped, and then waits to be opened.
        script = """export SAMPLER=$PPID; kill -STOP $SAMPLER
            until grep -q '^State:.T' /proc/$SAMPLER/status; do sleep 0.01; done
            ./program 'sleep 0.05; mv other program; kill -CONT $SAMPLER
                for turn in $(seq 3000); do
                    ls -l /proc/$SAMPLER/fd | grep -q /program && break; sleep 0.01
                done'"""
        found = self.sample("sh", "-c", script)
        self.assertNotIn("wrong", found)
        self.assert_shares(found)

    def test_builds_that_take_turns_in_one_file_get_their_own_names(self):
        for flag in ("-Wl,--build-id", "-Wl,--build-id=none"):
            with self.subTest(flag):
                self.build("shares.c", flag)
                self.build("shares.c", flag, "-DHEAVY=later", output="other")
                found = self.sample("sh", "-c", "./program; cat other > program; ./program")
                self.assert_ms(found, "heavy", 80)
                self.assert_ms(found, "later", 80)

    def test_libraries_that_take_turns_at_one_address_get_their_own_names(self):
        self.build("plugins.c", "-ldl")
        self.build_plugin("one")
        self.build_plugin("two")
        found = self.sample("./program", "./one.so", "./two.so", "./one.so")
        self.assertEqual(len(set(re.findall("^0x.*", self.ran.stdout, re.MULTILINE))), 1)
        self.assert_ms(found, "one", 160)
        self.assert_ms(found, "two", 80)

    @needs_root
    def test_an_ordinary_user_gets_the_names_of_a_library_that_is_deleted_at_once(self):
        self.build("plugins.c", "-ldl")
        self.build_plugin("one")
        found = self.sample("./program", "./one.so", user=AS_NOBODY, DELETES=1)
        self.assert_ms(found, "one", 80)

    def test_a_file_in_other_mounts_is_not_taken_for_the_one_at_its_path_here(self):
        self.build("shares.c", "-Wl,--build-id=none", "-DHEAVY=wrong")
        self.build("shares.c", "-Wl,--build-id=none", output="inner")
        found = self.sample(*self.in_own_mounts("mount --bind inner program && ./program"))
        self.assert_shares(found)
        self.assertNotIn("wrong", found)

    def test_more_binaries_than_can_be_open_at_once(self):
        self.build("shares.c")
        self.build("shares.c", "-DHEAVY=last", output="last")
        for number in range(400):
            shutil.copy("/bin/true", self.folder / f"true{number}")
        script = "./program; for name in true*; do ./$name; done; ./program; ./last"
        found = self.sample("sh", "-c", script, before=limit(resource.RLIMIT_NOFILE, 300))
        self.assert_ms(found, "heavy", 160)
        self.assert_ms(found, "last", 80)


@x86_only
class Generated(Sampled):
    def jit(self, *orders, inside=()):
        self.build("jit.c")
        found = self.sample(*inside, "./program", *orders)
        if not inside:
            Path(self.ran.stdout.splitlines()[0]).unlink(missing_ok=True)
        return found

    def test_each_sample_gets_the_name_of_its_moment(self):
        found = self.jit("name=JS:*first a.js:1", "run", "name=second", "run", "run")
        self.assert_ms(found, "JS:*first a.js:1", 80)
        self.assert_ms(found, "second", 160)

    def test_a_name_may_come_after_its_code_has_run(self):
        for orders in (["run", "name=late", "run"], ["run", "run", "name=late"]):
            found = self.jit(*orders)
            self.assert_ms(found, "late", 160)
            self.assertNotIn(GENERATED, found)

    def test_code_without_a_name_is_one_row(self):
        found = self.jit("run")
        self.assert_ms(found, GENERATED, 80)
        self.assert_ms(found, "main", 80)
        self.assertEqual([row["name"] for row in self.report()["zones"]].count(GENERATED), 1)

    def test_code_in_a_file_that_is_not_elf_is_one_row(self):
        (self.folder / "cache").write_bytes(b"text" * 1024)
        self.assert_ms(self.jit("map", "cache", "run"), "[cache]", 80)

    @needs_root
    def test_the_file_of_another_user_is_not_believed(self):
        self.assert_ms(self.jit("name=foreign", "away", "run"), GENERATED, 80)

    def test_the_file_of_an_earlier_process_is_not_believed(self):
        self.build("jit.c")
        script = (
            "mount -t tmpfs none /tmp; map=/tmp/perf-$$.map; "
            "setarch -R ./program name=stale && mv /tmp/perf-*.map $map && "
            "touch -d yesterday $map && exec setarch -R ./program run"
        )
        self.assert_ms(self.sample(*self.in_own_mounts(script)), GENERATED, 80)

    def test_the_file_is_found_inside_a_container(self):
        inside = self.in_own_mounts('mount -t tmpfs none /tmp && exec unshare -pf "$@"') + ["sh"]
        found = self.jit("name=inside", "run", inside=inside)
        self.assertIn("/tmp/perf-1.map", self.ran.stdout)
        self.assert_ms(found, "inside", 80)
