"""lapse top in a real terminal, and the overlay example in a real window."""

import re
import subprocess
import unicodedata

from made_up_counts import save_counts
from serving import in_own_namespaces
from support import BUILD, FIGURES, FRAMES, LAPSE, MS, Case, calls, not_sanitized, sums, wait_until


class Top(Case):
    def tmux(self, *arguments):
        return self.call(
            "tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *arguments
        ).stdout

    def open(self, source, variables="", size=(100, 30)):
        script = f"LANG=C.UTF-8 {variables} {LAPSE} top {source}; echo status $?; cat"
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)
        self.addCleanup(self.tmux, "kill-server")

    def see(self, pattern, *keys, styled=False):
        """Presses the keys, and waits until the screen matches."""
        for key in keys:
            self.tmux("send-keys", key)
        capture = ["capture-pane", "-p"] + (["-e"] if styled else [])
        try:
            return wait_until(lambda: re.search(pattern, self.tmux(*capture), re.DOTALL)).string
        except AssertionError:
            self.fail(f"{pattern!r} is not on the screen:\n{self.tmux(*capture)}")

    def watch_game(self, **keywords):
        pid = self.start_obeying()
        self.tell(*["frame 2"] * 6, "frame 40", *["frame 2"] * 3)
        self.open(pid, **keywords)
        self.see(r"running.*ms/frame.*by self time")

    def test_it_follows_new_frames_and_counters(self):
        self.watch_game()
        self.see(r"48.0 ms +█.*enemies 20 \(20 to 400\)")
        self.see(r"smoothing: none", "m", "m")
        self.tell("frame 12")
        self.see(r"20 ms/frame +50 fps.*enemies 120.*12.0 ms +30.0%[^\n]* ai\n")

    def test_switching_the_measure_of_a_live_process(self):
        self.watch_game()
        self.see(r"calls/frame +by self calls", "e")
        self.see(r"bytes for each second +by self bytes", "e")
        self.see(r"whole run of \d+ calls.* 10 +[\d.]+% +20 [^\n]* update\n", "E", "a")
        self.see(r"whole run of 138 ms +by self time", "E")

    def test_a_profile_without_calls_has_no_such_column(self):
        (self.folder / "stacks").write_text("main;work 1200\n")
        self.open("stacks")
        self.see(r"whole run of 1,200 samples +by self samples\n +self +% +total +% +zone\n")

    def test_calls_that_are_known_in_part(self):
        save_counts(self)
        self.open("run.lapse")
        self.see(r" 1,000 +400 µs +parse\n.* 6.0% +malloc")
        self.see(r"whole run of 8,051 calls.*5,000 +62.1% +5,000 +tiny\n", "e")

    def test_stepping_through_frames(self):
        self.watch_game()
        self.see(r"48 ms/frame.* 3 frames ago +paused.*\^.*enemies 400.*40.0 ms[^\n]* ai\n", "w")
        self.see(r"10 ms/frame.* 4 frames ago", "Left")
        self.see(r"smoothing: fast\n", "Space")

    def test_modes_and_moving_through_the_graph(self):
        self.watch_game()
        self.see(r"tree.*  session\n[^\n]*    update\n[^\n]*      ai\n", "3")
        self.see(r"search: AI_", "1", "/", "A", "I")
        self.see(r"call graph.*from update\n[^\n]* ai\n", "Enter", "Down", "Enter")
        self.see(r"from session\n[^\n]* update\n[^\n]*to ai\n", "u")
        self.see(r"whole run of 138 ms.* 10 [^\n]* update\n", "a")

    def test_search_and_thread_filter(self):
        self.watch_game()
        self.assertNotIn("update", self.see(r"描画 draw.*search: 描_", "/", "描"))
        self.see(r"update", "Escape")
        self.see(r"all threads.*loader +wait for disk, for 138 ms", "t")
        self.assertNotIn("update", self.see(r"thread: loader.*wait for disk", "End", "Enter"))

    def test_help_save_and_quit(self):
        self.watch_game()
        self.see(r"help.*the slowest frame.*save the profile", "?")
        name = re.search(r"Saved as (\S+)", self.see("Saved as", "x", "s"))[1]
        self.assertEqual(sums(self.report(name, "--frame", "3"))["ai"], (1, 40 * MS, 40 * MS))
        self.see("status 0", "q")

    def test_it_saves_the_event_that_it_shows(self):
        (self.folder / "app.out").write_text("events: Ir Dr\nfn=work\n1 90 4\n")
        self.open("app.out --event Dr")
        self.see("work")
        report = self.report(re.search(r"Saved as (\S+)", self.see("Saved as", "s"))[1])
        self.assertEqual((report["unit"], sums(report)["work"]), ("Dr", (1, 4, 4)))

    def test_recording_is_switched_and_shown(self):
        self.watch_game()
        self.see("recording is off", "r")
        self.assertFalse(self.report(self.host.pid)["processes"][0]["recording"])

    def test_the_last_state_stays_after_the_process_dies(self):
        self.watch_game()
        self.host.kill()
        self.see(r"the process has ended.* ai\n")
        self.see(r"3 frames ago.*40.0 ms", "w")

    def test_narrow_and_tiny_terminals_with_wide_characters(self):
        self.watch_game()
        for width, height in ((40, 12), (16, 8), (1, 1), (100, 30)):
            self.tmux("resize-window", "-x", width, "-y", height)
            screen = self.see(
                {40: r"total[^%\n]*zone.*描画 draw", 16: r"ms  描画", 1: "", 100: "heat.*描画 draw"}[
                    width
                ]
            )
            for line in screen.splitlines():
                self.assertLessEqual(
                    sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line), width
                )

    def test_a_deep_tree_keeps_its_shape(self):
        chain = "".join(f"fn=f{i}\n1 1\ncfn=f{i + 1}\ncalls=1 1\n1 {40 - i}\n" for i in range(40))
        (self.folder / "app.out").write_text(f"events: Ir\n{chain}fn=f40\n1 1\n")
        self.open("app.out", size=(80, 14))
        self.see("f0")
        lines = self.see(r"tree.* f39\n[^\n]* f40\n", "3", "End").splitlines()
        columns = [line.rindex("f") for line in lines if re.search(r" f\d+$", line)]
        self.assertEqual(columns, sorted(set(columns)))

    def test_heat_is_coloured(self):
        self.watch_game()
        screen = self.see(r"\x1b\[31m[^\n]* ai", styled=True)
        # Only the top bar and the cursor's row are in reverse, each from end to end.
        self.assertEqual(len(re.findall(r"\x1b\[(?:\d+;)*7m[^\n]*\n", screen)), 2)

    def test_no_color_and_a_terminal_without_unicode(self):
        self.watch_game(variables="NO_COLOR=1 LC_ALL=C")
        screen = self.see(r"#.*\?\? draw", styled=True)
        self.assertNotRegex(screen, r"\x1b\[(\d+;)*3[0-8]m")
        self.assertTrue(screen.isascii())

    def test_without_frames_it_shows_each_second(self):
        server = self.start(FRAMES, "serves")
        server.stdout.readline()
        self.open(server.pid)
        self.see(r"for each second.* (9\d|100)\.\d%[^\n]* request\n")

    @in_own_namespaces
    def test_without_a_source_it_offers_the_processes(self):
        first, second = self.start_obeying(), self.start_obeying()
        self.open("")
        self.see(rf"choose a process.* {first} [^\n]*\n +{second} ")
        self.see(rf"\A {second}  running", "Down", "Enter")

    def test_a_file_with_awkward_names_and_a_warning(self):
        self.profile(FIGURES, "names", "\x1b[2Jclear", "two\nlines")
        self.open("run.lapse")
        self.see(r"saved.*whole run of 2.00 µs.*\\x1b\[2Jclear\n.*two\\nlines")

    def test_it_warns_of_an_unsteady_clock(self):
        self.profile(FIGURES, "unsteady_rate")
        self.open("run.lapse", size=(60, 30))
        self.see(r"warning: .*unreliable.*LAPSE_CLOCK=os")

    def test_it_needs_a_terminal(self):
        self.profile(FRAMES, "known")
        self.assertIn("needs a terminal", self.refusal("top", "run.lapse"))


@not_sanitized
class Overlay(Case):
    def test_the_game_draws_its_own_profile_and_obeys_keys(self):
        # Without -noreset, it turns the game away while it starts afresh after another client.
        server = self.start(
            *"Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 1024x640x24".split()
        )
        self.addCleanup(lambda: (server.terminate(), server.wait()))
        display = {
            "DISPLAY": ":" + server.stdout.readline().strip(),
            "SDL_RENDER_DRIVER": "software",
        }
        game = self.start(BUILD / "bin" / "overlay", LAPSE_DIR=".", **display)

        def see(title, *keys):
            for key in keys:
                self.call("xdotool", "mousemove", 900, 600, "key", key, **display)
            search = ["xdotool", "search", "--name", title]
            wait_until(lambda: subprocess.run(search, env=display, capture_output=True).stdout)

        see("ms/frame.*by self time")
        wait_until(lambda: "autosave" in calls(self.report(game.pid)))
        self.call("xdotool", "mousemove", 900, 600, "key", "F12", **display)
        see("tree", "3")
        see("call graph", "Return")
        see("frames? ago +paused", "x")
        self.call("xdotool", "key", "Escape", **display)
        self.assertEqual(game.wait(60), 0)

        picture = (self.folder / "overlay.bmp").read_bytes()[-1024 * 640 * 3 :]

        def colours(top, bottom):
            rows = picture[(640 - bottom) * 1024 * 3 : (640 - top) * 1024 * 3]
            return set(zip(rows[2::3], rows[1::3], rows[0::3]))

        # The autosave is unsteady, so its row is red. Zones have one colour in the table and the graph.
        table, graph = colours(90, 330), colours(370, 486)
        self.assertIn((255, 70, 50), table)
        self.assertGreaterEqual(
            len({colour for colour in table & graph if min(colour) >= 70} - {(140, 130, 120)}), 2
        )
