"""No command saves over what it or its program reads, and `-o -` never names a file."""

import os
import shutil

from support import FIGURES, LAPSE, Case, calls


class Overwriting(Case):
    def assert_spared(self, name, line):
        """The line, given to a shell after `lapse`, fails and leaves the file as it was."""
        before = (self.folder / name).read_bytes()
        with self.subTest(line):
            done = self.call("sh", "-c", f'"$0" {line}', LAPSE, status=2)
            self.assertIn("would replace", done.stderr)
            self.assertEqual((self.folder / name).read_bytes(), before)
            return done

    def test_a_source_under_any_name(self):
        (self.folder / "d").mkdir()
        self.call(LAPSE, "run", "-o", "d/a.lapse", FIGURES, "known")
        shutil.copy(self.folder / "d/a.lapse", self.folder / "b.lapse")
        (self.folder / "soft.dot").symlink_to("d/a.lapse")
        os.link(self.folder / "d/a.lapse", self.folder / "hard.dot")
        for line in (
            "export d --format folded -o d/a.lapse",
            "export d --format folded -o soft.dot",
            "export d --format folded -o - >>d/a.lapse",
            "export b.lapse --before d --format html -o d/a.lapse",
            "graph d -o soft.dot",
            "graph d/a.lapse -o hard.dot",
            "save d -o d/../d/a.lapse",
            "merge -o d/a.lapse b.lapse d",
        ):
            self.assert_spared("d/a.lapse", line)

    def test_the_sources_and_binaries_that_a_profile_names(self):
        (self.folder / "counts").write_text("events: Ir\nob=app.exe\nfl=a.c\nfn=f\n1 10\n")
        (self.folder / "a.c").write_text("int f;")
        (self.folder / "app.exe").write_text("MZ")
        shutil.copy(FIGURES, self.folder / "plugin.so")
        for name in ("a.c", "app.exe", "plugin.so", "counts"):
            self.assert_spared(name, f"save counts -o {name}")

    def test_a_profile_that_is_being_recorded(self):
        pid = self.start_obeying(LAPSE_DIR=".")
        (live,) = self.folder.iterdir()
        self.assertIn("being recorded", self.refusal("save", pid, "-o", live))

    def test_what_the_command_line_hands_the_program_is_refused_before_it_runs(self):
        (self.folder / "in.txt").write_text("#!/bin/sh\necho ran\n")
        (self.folder / "in.txt").chmod(0o700)
        for rest in (
            "./in.txt",
            "echo in.txt",
            "echo --input=in.txt",
            "echo -iin.txt",
            "sh -c 'cat <in.txt'",
            "echo <in.txt",
            "echo 5<in.txt",
            "echo >>in.txt",
        ):
            self.assertEqual(self.assert_spared("in.txt", f"run -o in.txt {rest}").stdout, "")
        self.assert_spared("in.txt", "hotspots -o in echo in.txt")

    def test_a_file_that_the_program_finds_or_makes_by_itself(self):
        (self.folder / "read").write_text("mine\n")
        (self.folder / "script").write_text(f"cat read; echo mine >made; {FIGURES} known")
        for name in ("made", "read"):
            message = self.call(LAPSE, "run", "-o", name, "sh", "script", status=2).stderr
            self.assertEqual((self.folder / name).read_text(), "mine\n")
            kept = message.split("`lapse report ")[1].split("`")[0]
            self.assertEqual(calls(self.report(kept))["parse"], 3)
            shutil.rmtree(kept)

    def test_the_last_hotspots_may_be_viewed_during_a_run_unless_they_were_edited(self):
        (self.folder / "script").write_text(f"cat hotspots.* >/dev/null; {FIGURES} known")
        for _ in range(2):
            self.call(LAPSE, "hotspots", "--engine", "zones", "sh", "script")
        (self.folder / "hotspots.txt").write_text("mine\n")
        self.assert_spared("hotspots.txt", "hotspots --engine zones sh script")

    def test_any_other_file_is_replaced(self):
        (self.folder / "run.lapse").write_text("old")
        self.assertEqual(calls(self.profile(FIGURES, "known"))["parse"], 3)
        self.assertEqual(calls(self.profile(FIGURES, "known"))["parse"], 3)


class Dash(Case):
    def test_it_is_standard_output_or_is_refused(self):
        report = self.profile(FIGURES, "known")
        self.call("sh", "-c", '"$0" save run.lapse -o - | cat >piped.lapse', LAPSE)
        self.assertEqual(self.report("piped.lapse"), report)
        for command in ("run echo", "run --repeat 1 echo", "hotspots echo", "graph run.lapse"):
            name, *rest = command.split()
            self.assertIn("-o", self.refusal(name, "-o", "-", *rest))
        self.assertEqual(sorted(os.listdir(self.folder)), ["piped.lapse", "run.lapse"])
