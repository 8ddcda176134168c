"""lapse merge, and reports on the ranks of a job."""

import csv
import os
import random
import shutil
import subprocess
import unittest

from support import LAPSE, SOURCE, Case, calls, not_sanitized, program, sums, zones

COMPARED = program("compared")


class Merging(Case):
    def record(self, output, *arguments, **keywords):
        self.call(LAPSE, "run", "-o", output, "--", COMPARED, *arguments, **keywords)

    def merge(self, output, *sources):
        self.call(LAPSE, "merge", "-o", output, *sources)
        return self.report(output)

    def test_counts_add_and_histograms_merge_across_clock_rates(self):
        self.record("ms.lapse", "lines", 10**3, input="1\n" * 60)
        self.record("us.lapse", "lines", 10**6, input="5000\n" * 40, SLURM_PROCID=3)
        report = self.merge("all.lapse", "ms.lapse", "us.lapse")
        work = zones(report)["work"]
        self.assertEqual((work["calls"], work["total"]), (100, 260_000_000))
        self.assertEqual([work[key] / 1e6 for key in ("min", "p50", "p90")], [1, 1, 5])
        self.assertEqual(
            [(p["command"][2], p["rank"]) for p in report["processes"]],
            [("1000", None), ("1000000", 3)],
        )

    def test_a_dash_is_standard_output(self):
        self.record("one.lapse", "zones", "work", 10)
        self.call("sh", "-c", '"$0" merge -o - one.lapse | cat >piped.lapse', LAPSE)
        self.assertEqual(self.report("piped.lapse"), self.merge("saved.lapse", "one.lapse"))
        self.assertFalse((self.folder / "-").exists())

    def test_order_grouping_and_repetition_do_not_change_the_result(self):
        chance = random.Random(1)
        names = [f"{i}.lapse" for i in range(4)]
        for i, name in enumerate(names):
            self.record(name, "zones", f"own {i}", 10 + i, "shared", 7**i, PMI_RANK=i % 3)
        names += sorted((SOURCE / "tests" / "samples").glob("v1-*.lapse"))
        expected = self.merge("expected.lapse", *names)
        self.assertEqual(sums(expected)["shared"], (4, 400, 400))
        for _ in range(5):
            pile = chance.sample(names, len(names)) + chance.sample(names, 2)
            while len(pile) > 1:
                count = chance.randint(2, len(pile))
                name = f"group{len(pile)}.lapse"
                self.call(LAPSE, "merge", "-o", name, *pile[:count])
                pile = pile[count:] + [name]
            self.assertEqual(self.report(pile[0]), expected)

    def test_a_process_counts_once_at_its_latest_in_a_merge_and_in_a_folder(self):
        (self.folder / "d").mkdir()
        self.call(COMPARED, "grows", "d/early.lapse", LAPSE_DIR="d")
        files = sorted((self.folder / "d").iterdir())
        for order in (files, files[::-1]):
            self.assertEqual(calls(self.merge("d/all.lapse", *order)), {"work": 2})
        self.assertEqual(calls(self.merge("again.lapse", "d")), {"work": 2})
        self.assertEqual(calls(self.report("d")), {"work": 2})

    def test_equal_pids_of_different_processes_stay_apart(self):
        apart = ["unshare", "--map-root-user", "--pid", "--fork"]
        if subprocess.run(apart + ["true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a pid namespace")
        for _ in range(2):
            command = [*apart, COMPARED, "zones", "work", 5]
            self.call(*command, LAPSE_DIR=".", ASAN_OPTIONS="detect_leaks=0")
        report = self.merge("all", ".")
        self.assertEqual([p["pid"] for p in report["processes"]], [1, 1])
        self.assertEqual(calls(report)["work"], 2)

    def test_callgrind_files_add_up_and_a_copy_counts_once(self):
        for pid in (1, 2):
            (self.folder / f"c{pid}").write_text(f"pid: {pid}\nevents: Ir\nfl=a.c\nfn=f\n1 10\n")
        shutil.copy(self.folder / "c1", self.folder / "copy")
        self.merge("all.lapse", "c1", "c2")
        self.assertEqual(zones(self.merge("more.lapse", "all.lapse", "copy"))["f"]["self"], 20)

    def test_a_callgrind_file_of_several_processes_counts_once(self):
        parts = [f"pid: {pid}\nevents: Ir\nfn=f\n1 10\n" for pid in (1, 2, 3)]
        (self.folder / "c").write_text("".join(parts))
        self.assertEqual(zones(self.merge("all.lapse", "c", "c"))["f"]["self"], 30)

    def test_a_bad_input_is_named_and_leaves_the_output_as_it_was(self):
        self.record("a.lapse", "zones", "work", 5)
        self.record("steps.lapse", "zones", "work", 5, LAPSE_UNIT="steps")
        whole = (self.folder / "a.lapse").read_bytes()
        (self.folder / "cut.lapse").write_bytes(whole[:-8])
        (self.folder / "b.lapse").write_bytes(whole)
        for name, cause in (("steps.lapse", "mixes units"), ("cut.lapse", "is truncated")):
            self.assertIn(
                f"{name} {cause}", self.refusal("merge", "-o", "a.lapse", "b.lapse", name)
            )
        self.assertEqual((self.folder / "a.lapse").read_bytes(), whole)

    def test_it_works_in_the_users_temporary_folder_and_leaves_nothing(self):
        self.record("a.lapse", "zones", "work", 5)
        scratch = self.folder / "scratch"
        scratch.mkdir()
        os.utime(scratch, (0, 0))
        self.call(LAPSE, "merge", "-o", "b.lapse", "a.lapse", TMPDIR=scratch)
        self.assertEqual((scratch.stat().st_mtime > 0, os.listdir(scratch)), (True, []))


class Ranks(Case):
    def test_each_launchers_variable_gives_the_rank(self):
        for variables, rank in (
            ({"PMI_RANK": 4, "SLURM_PROCID": 0}, 4),
            ({"OMPI_COMM_WORLD_RANK": 12, "SLURM_PROCID": 1}, 12),
            ({"PMIX_RANK": 0}, 0),
            ({"SLURM_PROCID": 70000}, 70000),
            ({"PMI_RANK": "-1", "SLURM_PROCID": "9" * 30}, None),
        ):
            for command in ([COMPARED, "forks"], ["true"]):
                report = self.profile(*command, **variables)
                self.assertEqual({p["rank"] for p in report["processes"]}, {rank})
                self.assertNotIn("ranks", report)

    def test_the_processes_of_a_rank_add_up(self):
        for rank, ticks in ((0, 30), (1, 20), (1, 20)):
            self.call(COMPARED, "zones", "work", ticks, LAPSE_DIR=".", PMI_RANK=rank)
        self.assertEqual(
            zones(self.report(".")["ranks"])["all"]["total"],
            dict(min=30, mean=35, max=40, imbalance=40 / 35 - 1, slowest=1),
        )

    def test_csv_has_the_spread_or_each_threads_rank(self):
        def rows(*options):
            text = self.call(LAPSE, "report", ".", "--format", "csv", *options).stdout
            return [row for row in csv.DictReader(text.splitlines()) if row["name"] == "all"]

        for rank, ticks in ((0, 10), (1, 30)):
            self.call(COMPARED, "zones", "work", ticks, LAPSE_DIR=".", PMI_RANK=rank)
        [row] = rows()
        keys = ("min", "mean", "max", "imbalance", "slowest")
        self.assertEqual([float(row[f"rank_total_{key}"]) for key in keys], [10, 20, 30, 0.5, 1])
        self.assertEqual(row["rank_self_max"], "0")
        self.assertEqual({r["rank"]: r["total"] for r in rows("--threads")}, {"0": "10", "1": "30"})

    def test_a_missing_rank_is_noticed(self):
        for rank in (0, 1, 3):
            self.call(COMPARED, "zones", LAPSE_DIR=".", PMI_RANK=rank)
        self.assertIn("3 ranks (1 more left no profile)", self.call(LAPSE, "report", ".").stdout)

    def test_ranks_that_would_replace_each_others_file_are_told(self):
        done = self.call(LAPSE, "run", "-o", "same.lapse", "true", PMI_RANK=1)
        self.assertIn("-o FOLDER/", done.stderr)

    def test_the_folder_is_written_only_at_the_end(self):
        script = f"{COMPARED} zones work 1; ls -A shared"
        self.assertEqual(self.call(LAPSE, "run", "-o", "shared/", "sh", "-c", script).stdout, "")
        self.assertEqual(calls(self.report("shared"))["work"], 1)


@not_sanitized
@unittest.skipUnless(program("mpi_ranks").exists(), "MPICH is not installed")
class Mpi(Case):
    def launch(self, *command, **variables):
        """In a network of its own, as the launcher listens on every address."""
        alone = [
            "unshare",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            'ip link set lo up && "$@"',
            "-",
        ]
        if subprocess.run(alone + ["true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a network namespace")
        mpirun = ["mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", 4]
        return self.call(*alone, *mpirun, *command, UCX_TLS="self,sm", **variables)

    def check_four_ranks(self, source):
        report = self.report(source)
        self.assertEqual(sorted(p["rank"] for p in report["processes"]), [0, 1, 2, 3])
        self.assertEqual(
            {name: tuple(zone["self"].values()) for name, zone in zones(report["ranks"]).items()},
            {
                "compute": (100, 250, 400, 400 / 250 - 1, 3),
                "wait": (0, 150, 300, 1, 0),
                "write": (0, 10, 40, 3, 1),
                "step": (0, 0, 0, 0, 0),
            },
        )
        text = self.call(LAPSE, "report", source).stdout
        self.assertRegex(text, r"100 ns +250 ns +400 ns +60.0% +rank 3 +compute\n")

    def test_under_lapse_run(self):
        done = self.launch(LAPSE, "run", "-o", "job/", "--", program("mpi_ranks"))
        self.assertEqual(done.stderr.count("compute"), 1)
        self.check_four_ranks("job")
        self.call(LAPSE, "merge", "-o", "job.lapse", "job")
        self.check_four_ranks("job.lapse")

    def test_with_only_the_folder(self):
        self.launch(program("mpi_ranks"), LAPSE_DIR=self.folder)
        self.check_four_ranks(".")
