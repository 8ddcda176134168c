"""Profiles are for their owner, and what others put in a shared folder is not trusted."""

import os
import shutil
import signal
from pathlib import Path

from support import FIGURES, LAPSE, PROCESSES, Case, calls, needs_root, not_sanitized

NOBODY = 65534


class Owner(Case):
    def test_every_file_is_for_its_owner_only(self):
        self.call(
            FIGURES, "known", LAPSE_DIR=".", LAPSE_REPORT="report", before=lambda: os.umask(0)
        )
        self.assertEqual(
            [path.stat().st_mode & 0o777 for path in self.folder.iterdir()], [0o600] * 2
        )

    @needs_root
    @not_sanitized
    def test_a_set_user_id_program_ignores_the_environment(self):
        if os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("the folder is mounted nosuid")
        self.folder.chmod(0o777)
        host = Path(shutil.copy(FIGURES, self.folder))
        os.chown(host, NOBODY, NOBODY)
        host.chmod(0o4700)
        done = self.call(host, "known", LAPSE_DIR=".", LAPSE_REPORT="report", LAPSE_ECHO="*")
        self.assertEqual((list(self.folder.iterdir()), done.stderr), ([host], ""))

    def test_a_run_removes_what_the_program_put_in_its_folder_but_follows_no_link(self):
        (self.folder / "mine").touch()
        script = "echo $LAPSE_DIR; mkdir -p $LAPSE_DIR/a/b; ln -s $PWD $LAPSE_DIR/a/link"
        private = Path(self.call(LAPSE, "run", "sh", "-c", script).stdout.strip())
        self.assertEqual((private.exists(), (self.folder / "mine").exists()), (False, True))

    def test_an_interrupted_run_leaves_no_files(self):
        script = f"echo $LAPSE_DIR; exec {PROCESSES} counts_signals {int(signal.SIGUSR1)}"
        for cause in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            run = self.start(LAPSE, "run", "sh", "-c", script)
            private = Path(run.stdout.readline().strip())
            self.assertEqual(run.stdout.readline(), "ready\n")
            # Its report then meets a closed pipe, as when the terminal is gone.
            run.stderr.close()
            os.killpg(run.pid, cause)
            run.wait()
            self.assertEqual((private.exists(), list(self.folder.iterdir())), (False, []))


@needs_root
class SharedFolder(Case):
    def setUp(self):
        super().setUp()
        self.shared = self.folder / "shared"
        self.shared.mkdir()
        self.shared.chmod(0o1777)
        self.private = self.folder / "private"
        self.private.mkdir()
        (self.private / "file").write_text("mine")

    def link(self, name, target, owner=NOBODY):
        (self.shared / name).symlink_to(target)
        os.lchown(self.shared / name, owner, owner)
        return self.shared / name

    def assert_is_untouched(self):
        self.assertEqual([path.read_bytes() for path in self.private.iterdir()], [b"mine"])

    def test_a_link_to_a_folder_is_not_followed(self):
        link = self.link("folder", "../private")
        self.assertIn("Permission denied", self.call(FIGURES, "known", LAPSE_DIR=link).stderr)
        done = self.call(FIGURES, "known", LAPSE_REPORT=link / "file")
        self.assertIn("Permission denied", done.stderr)
        self.assertIn("Permission denied", self.refusal("run", "-o", link / "file", "echo", "ran"))
        self.assertIn("Another user", self.refusal("run", "-o", f"{link}/new/", "echo", "ran"))
        self.assert_is_untouched()

    def test_a_report_goes_into_nothing_that_another_user_made(self):
        os.mkfifo(self.shared / "pipe")
        (self.shared / "theirs").touch()
        for name in ("pipe", "theirs"):
            os.chown(self.shared / name, NOBODY, NOBODY)
        os.link(self.private / "file", self.shared / "hard")
        self.link("soft", self.private / "file")
        self.link("dangling", self.private / "new")
        self.link("own", "soft", owner=0)
        for path in self.shared.iterdir():
            done = self.call(FIGURES, "known", LAPSE_REPORT=path)
            self.assertIn("Permission denied", done.stderr, path)
        self.assert_is_untouched()

    def test_a_link_inside_their_folder_is_not_followed(self):
        (self.shared / "theirs").mkdir()
        os.chown(self.shared / "theirs", NOBODY, NOBODY)
        done = self.call(
            FIGURES, "known", LAPSE_REPORT=self.link("theirs/r", self.private / "file")
        )
        self.assertIn("Permission denied", done.stderr)
        self.assert_is_untouched()

    def test_their_ticker_is_not_mapped(self):
        ticker = self.shared / "ticker"
        ticker.write_bytes(bytes(4096))
        os.chown(ticker, NOBODY, NOBODY)
        self.call(FIGURES, "sleep_and_spin", LAPSE_CLOCK="tick", LAPSE_TICKER=ticker)
        self.assertEqual(ticker.read_bytes(), bytes(4096))

    def test_a_saved_profile_replaces_their_link(self):
        link = self.link("run.lapse", self.private / "file")
        self.call(LAPSE, "run", "-o", link, FIGURES, "known")
        self.assertEqual(calls(self.report(link))["parse"], 3)
        self.assert_is_untouched()

    def test_ones_own_links_are_followed(self):
        link = self.link("folder", self.private, owner=0)
        self.call(FIGURES, "known", LAPSE_DIR=link, LAPSE_REPORT=self.link("r", "folder/file", 0))
        self.assertEqual(calls(self.report(self.private))["parse"], 3)
        self.assertIn("parse", (self.private / "file").read_text())
