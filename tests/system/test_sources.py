"""Every kind of source is read from a file, a pipe or a folder, gzipped or not."""

import gzip
import json
import os

from support import FIGURES, LAPSE, Case, sums

FOLDED = b"main;read 2\nmain 1\n"
CALLGRIND = b"events: Ir\nfn=main\n1 7\n"


class Sources(Case):
    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content)
        return name

    def shell(self, script, **keywords):
        return self.call("bash", "-c", script, LAPSE, **keywords)

    def kinds(self):
        self.profile(FIGURES, "known")
        return [(self.folder / "run.lapse").read_bytes(), FOLDED, CALLGRIND]

    def test_each_kind_reads_alike_however_it_comes(self):
        for content in self.kinds():
            wanted = sums(self.report(self.write("plain", content)))
            self.write("packed", gzip.compress(content[:9]) + gzip.compress(content[9:]))
            self.assertEqual(sums(self.report("packed")), wanted)
            for name in ("plain", "packed"):
                for way in (f"- <{name}", f"- < <(cat {name})", f"<(cat {name})"):
                    done = self.shell(f'"$0" report --format json {way}')
                    self.assertEqual(sums(json.loads(done.stdout)), wanted, way)

    def test_a_pipe_can_be_read_twice(self):
        self.write("packed", gzip.compress(FOLDED))
        self.assertIn("read", self.shell('cat packed | "$0" diff - -').stdout)

    def test_a_bad_gzip_file_is_refused(self):
        packed = gzip.compress(FOLDED * 100)
        for content, cause in (
            (packed[:-3], "truncated"),
            (packed[:20], "truncated"),
            (packed[:-8] + bytes(8), "damaged"),
        ):
            self.assertIn(f"bad is {cause}", self.refusal("report", self.write("bad", content)))
            done = self.shell('cat bad | "$0" report -', status=2)
            self.assertIn(f"standard input is {cause}", done.stderr)

    def test_what_gives_nothing_is_refused(self):
        self.assertIn("standard input is empty", self.refusal("report", "-"))
        self.assertIn("not a regular file", self.refusal("report", "/dev/zero"))
        os.mkfifo(self.folder / "idle")
        self.assertIn("idle is empty", self.refusal("report", "idle"))

    def test_an_output_does_not_replace_standard_input(self):
        self.write("app", FOLDED)
        self.shell('"$0" save - -o app <app', status=2)
        self.assertEqual((self.folder / "app").read_bytes(), FOLDED)

    def test_the_files_of_a_folder_add_up(self):
        self.write("all/one.txt", FOLDED)
        self.write("all/two.gz", gzip.compress(FOLDED))
        self.write("all/three.gz", gzip.compress(FOLDED))
        self.write("all/notes.txt", b"version 2\n")
        self.write("all/cut.folded", b"")
        totals = {zone["name"]: zone["total"] for zone in self.report("all")["zones"]}
        self.assertEqual(totals, {"main": 9, "read": 6})
        self.assertIn("cut.folded is empty", self.call(LAPSE, "report", "all").stderr)

    def test_a_file_that_is_given_twice_counts_once(self):
        self.write("one", FOLDED)
        self.write("two", FOLDED)
        self.call(LAPSE, "merge", "-o", "run.lapse", "one", "two", "./one")
        self.assertEqual(sums(self.report())["main"][2], 6)

    def test_the_files_of_a_folder_are_repeated_runs_in_a_diff(self):
        for run in range(4):
            self.write(f"before/{run}", b"main;read %d\n" % (100 + run))
            self.write(f"after/{run}", b"main;read %d\n" % (200 + run))
        self.call(LAPSE, "diff", "before", "after", "--fail-above", "50", status=1)
        self.call(LAPSE, "diff", "before", "after", "--fail-above", "150")

    def test_kinds_are_not_added(self):
        self.write("all/one", FOLDED)
        self.write("all/two", CALLGRIND)
        self.assertIn("mixes profiles from", self.refusal("report", "all"))

    def test_a_sum_of_files_does_not_overflow(self):
        for name in ("all/one", "all/two"):
            self.write(name, b"main;read %d\n" % 2**63)
        self.assertIn("past 2^64", self.refusal("report", "all"))
        self.assertIn("past 2^64", self.refusal("merge", "-o", "both.lapse", "all"))
