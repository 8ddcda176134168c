"""lapse run --repeat: every run gets the same start and input, and none is lost."""

import os
import signal
import socket
import subprocess

from support import LAPSE, Case, calls, environment, program

COMPARED = program("compared")


class Series(Case):
    def test_repeat_warms_up_rewinds_its_input_and_keeps_each_run(self):
        (self.folder / "input").write_text("5\n5\n")
        script = f"echo >>starts; exec {COMPARED} lines 1000"
        command = [LAPSE, "run", "--repeat", "3", "-o", "new/runs", "--", "sh", "-c", script]
        done = self.call("sh", "-c", '"$@" <input', "sh", *command)
        self.assertRegex(done.stderr, r"warm-up 1 of 1 .*\n.*run 1 of 3 .*\n.*\n.*run 3 of 3 ")
        self.assertIn("the last of 3 runs", done.stderr)
        self.assertEqual((self.folder / "starts").read_text(), "\n" * 4)
        runs = list((self.folder / "new" / "runs").iterdir())
        self.assertEqual([calls(self.report(run)) for run in runs], [{"work": 2}] * 3)
        done = self.call(*command[:3], "1", "--warm-up", "0", *command[4:])
        self.assertIn("now holds 4 runs", done.stderr)

    def test_each_repeat_starts_with_the_same_signals_and_limits(self):
        script = "grep -hE 'SigBlk|SigIgn|open files' /proc/self/status /proc/self/limits | xargs"
        script = "ulimit -Sn 200; " + f'{LAPSE} run --repeat 2 -o a -- bash -c "{script}"'
        lines = self.call("bash", "-c", script).stdout.splitlines()
        self.assertEqual(lines, lines[:1] * 3)

    def test_a_run_that_fails_ends_the_repeats_and_is_kept(self):
        script = "echo >>starts; [ $(wc -l <starts) -lt 3 ] || exit 7"
        done = self.call(LAPSE, "run", "--repeat", "5", "-o", "a", "sh", "-c", script, status=7)
        self.assertIn("status 7", done.stderr)
        processes = self.report("a")["processes"]
        self.assertEqual([p["exit_code"] for p in processes if p["exit_code"] is not None], [0, 7])
        self.assertIn("-o FOLDER/", self.refusal("run", "--repeat", "2", "--", "true"))
        self.assertIn("a folder", self.refusal("run", "--repeat", "2", "-o", "a.lapse", "true"))

    def test_an_interrupt_ends_the_repeats_even_if_the_program_takes_it_calmly(self):
        script = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.01; done"
        running = self.start(LAPSE, "run", "--repeat", "5", "-o", "a", "--", "sh", "-c", script)
        running.stdout.readline()
        running.send_signal(signal.SIGTERM)
        self.assertNotEqual(running.wait(60), 0)
        self.assertIn("interrupted", running.stderr.read())

    def test_the_runs_are_kept_when_nobody_reads_stderr(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for name, before in (("unread", lambda: os.dup2(writer, 2)), ("shut", lambda: os.close(2))):
            command = ["--repeat", "3", "-o", name, COMPARED, "lines", "1000"]
            self.call(LAPSE, "run", *command, input="5\n5\n", before=before)
            runs = (self.folder / name).iterdir()
            self.assertEqual([calls(self.report(run)) for run in runs], [{"work": 2}] * 3)


class Input(Case):
    REPEAT = f"{LAPSE} run --repeat 2 -o runs --"

    def lines(self, script, **keywords):
        return self.call("bash", "-c", script, **keywords).stdout.splitlines()

    def test_each_run_reads_all_of_a_pipe(self):
        for source in ("true", "echo one", "seq 200000", "{ echo a; sleep 0.1; echo b; }"):
            once = self.lines(f"{source} | cksum")
            self.assertEqual(self.lines(f"{source} | {self.REPEAT} cksum"), once * 3)

    def test_each_run_reads_all_of_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(b"x" * 10000)
            ours.shutdown(socket.SHUT_WR)
            command = [*self.REPEAT.split(), "wc", "-c"]
            done = subprocess.run(
                command, stdin=theirs, capture_output=True, cwd=self.folder, env=environment()
            )
        self.assertEqual(done.stdout.split(), [b"10000"] * 3)

    def test_an_endless_pipe_is_read_only_as_far_as_the_runs_go(self):
        script = "echo >>starts; head -n $(($(wc -l <starts) * 30000)) | tail -n 1"
        lines = self.lines(f"seq inf | {self.REPEAT} sh -c '{script}'")
        self.assertEqual(lines, ["30000", "60000", "90000"])

    def test_a_pipe_that_the_program_does_not_read_is_left_alone(self):
        self.assertEqual(self.lines(f"seq 2 | {{ {self.REPEAT} sleep 0.02; cat; }}"), ["1", "2"])
        self.assertEqual(self.start(*self.REPEAT.split(), "true").wait(60), 0)

    def test_files_go_back_to_where_they_stood_and_output_does_not(self):
        (self.folder / "input").write_text("skipped\nread\n")
        script = f"{{ read; read -u 3; {self.REPEAT} sh -c 'cat; cat <&3'; }} <input 3<input >out"
        self.assertEqual(self.lines(f"{script}; cat out"), ["read"] * 6)

    def test_a_pipe_among_the_arguments_is_refused(self):
        for words in ("cat <(seq 3)", "dd if=<(seq 3)"):
            done = self.call("bash", "-c", f"{self.REPEAT} {words}", status=2)
            self.assertEqual(done.stdout, "")
            self.assertIn("only the first run could read it", done.stderr)
        self.assertEqual(self.lines(f"{self.REPEAT} tee >(cat) <<<x >/dev/null"), ["x"] * 3)

    def test_a_run_whose_input_could_not_be_kept_is_not_kept(self):
        script = f"ulimit -f 100; seq 200000 | {self.REPEAT} wc -l"
        self.assertIn("temporary file", self.call("bash", "-c", script, status=2).stderr)
        self.assertEqual(list((self.folder / "runs").iterdir()), [])
