"""The installed manual pages in groff, and the completions in real shells."""

import os
import pty
import re
import select
import subprocess

from installed import Trial
from support import LAPSE, environment


class Help(Trial):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        overview = self.call(LAPSE, "--help").stdout
        self.commands = re.findall(r"^  (\w+) ", overview, re.MULTILINE)
        self.assertIn("export", self.commands)

    def help(self, command):
        return self.call(LAPSE, command, "--help").stdout


class Manual(Help):
    def page(self, name):
        path = self.prefix / f"share/man/man1/{name}.1"
        done = self.call("groff", "-man", "-ww", "-k", "-Tutf8", "-P-cbou", "-rLL=1000n", path)
        self.assertEqual(done.stderr, "")
        return " ".join(done.stdout.split())

    def test_each_page_says_all_that_help_says(self):
        overview = self.page("lapse")
        for command in self.commands:
            page = self.page(f"lapse-{command}")
            self.assertIn(f"lapse-{command}(1)", overview)
            for line in re.sub(r"Usage:|Options:|`", "", self.help(command)).splitlines():
                self.assertIn(" ".join(line.split()), page)


class Completion:
    """Types lines into a shell, where `lapse` prints each line as it was completed."""

    def complete(self, lines):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        shell = subprocess.Popen(
            self.SHELL,
            cwd=self.folder,
            env=environment(TERM="dumb", HOME=self.folder, PATH=f"{self.folder}:/usr/bin:/bin"),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        stand_in = self.folder / "lapse"
        stand_in.write_text(
            f'#!/bin/sh\n[ -t 1 ] && echo "<<$*>>" || exec {self.prefix}/bin/lapse "$@"\n'
        )
        stand_in.chmod(0o755)

        def enter(line):
            os.write(ours, f"{line}\n".encode())
            shown = ""
            while not (found := re.search(r"<<(.*)>>.*ready> ", shown, re.DOTALL)):
                self.assertTrue(select.select([ours], [], [], 60)[0], shown)
                shown += os.read(ours, 4096).decode()
            return found[1]

        enter(self.START.format(share=self.prefix / "share") + "; PS1='ready''> '; lapse")
        return [enter(f"lapse {line}") for line in lines]

    def assert_completes(self, expected):
        self.assertEqual(dict(zip(expected, self.complete(expected))), expected)

    def test_commands_values_and_operands(self):
        pid = self.start_obeying()
        (self.folder / "my profile.lapse").touch()
        (self.folder / "my sources").mkdir()
        expected = {
            "repo\t": "report",
            "--vers\t": "--version",
            "report my\\ p\t": "report my profile.lapse",
            "report x --view tr\t": "report x --view tree",
            "report --view=tr\t": "report --view=tree",
            "report --view=tree --top 5 --threads app.\t": "report --view=tree --top 5 --threads app.c",
            "report x --zone app.\t": "report x --zone app.",
            "export x --format sp\t -o Makef\t": "export x --format speedscope -o Makefile",
            "annotate x app.\t": "annotate x app.",
            "annotate --source-dir my\tx": "annotate --source-dir my sources/x",
            "structs a b app.\t": "structs a b app.c",
            "ctl 1 cl\t": "ctl 1 clear",
            "run --clock ti\t -- sha512s\t app.\t": "run --clock tick -- sha512sum app.c",
            "run ./app --cloc\t": "run ./app --cloc",
        }
        self.assert_completes(expected)
        # Only an id that is on offer gets a space after it.
        self.assertEqual(self.complete([f"ctl {pid}\tclear"]), [f"ctl {pid} clear"])

    def test_every_option_of_every_command(self):
        expected = {}
        for command in self.commands:
            options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", self.help(command), re.MULTILINE)
            for option in options:
                if sum(other.startswith(option[:-1]) for other in options) == 1:
                    expected[f"{command} {option[:-1]}\t"] = f"{command} {option}"
        completed = [line.rstrip("=") for line in self.complete(expected)]
        self.assertEqual(completed, list(expected.values()))


class Bash(Completion, Help):
    SHELL = ["bash", "--norc", "-i"]
    START = ". {share}/bash-completion/completions/lapse"


class BashWithItsCompletionPackage(Bash):
    START = "XDG_DATA_DIRS={share}; . /usr/share/bash-completion/bash_completion"


class Zsh(Completion, Help):
    SHELL = ["zsh", "-f", "-i"]
    START = "fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD; unsetopt automenu"
