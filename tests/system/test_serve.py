"""`lapse serve` over HTTP: whom it answers, and what it refuses. web/tests drives its page."""

import json
import shutil

from serving import ServingCase, in_own_namespaces
from support import FRAMES, LAPSE, SOURCE, calls, program

SAMPLE = SOURCE / "tests" / "samples" / "v1-frames.lapse"
OVERVIEW = "/page/document/overview/0/0/0/0"
CLEAR = "/page/order/clear"


class Guard(ServingCase):
    def test_nothing_is_answered_without_the_token(self):
        self.serve(SAMPLE)
        for path in "/", "/metrics", OVERVIEW, "/missing":
            for wrong in None, "Bearer ", f"Bearer {self.token[:-1]}", f"Bearer {'0' * 32}":
                status, text = self.ask(path, Authorization=wrong)
                self.assertEqual(status, 401)
                self.assertIn("token", text)
        self.assertEqual(self.ask("/metrics?token=", Authorization=None)[0], 401)
        self.assertEqual(self.ask(f"/metrics?token={self.token}", Authorization=None)[0], 200)

    def test_each_server_has_another_token(self):
        self.serve(SAMPLE)
        first = self.token
        self.serve(SAMPLE)
        self.assertNotEqual(self.token, first)
        self.assertRegex(self.token, "^[0-9a-f]{32}$")

    def test_only_loopback_names_are_answered_on_any_port(self):
        self.serve(SAMPLE)
        for host in "localhost:8000", "LOCALHOST", "[::1]:9", "127.0.0.1:1":
            self.assertEqual(self.ask("/metrics", Host=host)[0], 200, host)
        for host in "a.test", "localhost.a.test", "127.0.0.1.a.test", "localhost:1@a.test", "[::1":
            self.assertEqual(self.ask("/metrics", Host=host)[0], 403, host)

    def test_another_page_can_neither_read_nor_clear(self):
        pid = self.start_obeying()
        self.tell("call work")
        self.serve(pid)
        own = f"http://{self.address.netloc}"
        for origin in "http://a.test", "null", "http://127.0.0.1:1", own + ".a.test":
            self.assertEqual(self.ask(OVERVIEW, Origin=origin)[0], 403)
            self.assertEqual(self.ask(CLEAR, "POST", Origin=origin)[0], 403)
        self.assertEqual(self.ask(CLEAR, "POST", Authorization=None)[0], 401)
        self.assertEqual(self.ask(CLEAR)[0], 405)
        self.assertEqual(calls(self.report(pid))["work"], 1)
        self.assertEqual(self.ask(CLEAR, "POST", Origin=own)[0], 200)
        self.assertNotIn("work", calls(self.report(pid)))

    def test_a_token_file_is_made_private_and_then_used_again(self):
        self.serve(SAMPLE, "--token-file", "token")
        file = self.folder / "token"
        self.assertEqual(
            (file.read_text(), file.stat().st_mode & 0o777), (self.token + "\n", 0o600)
        )
        file.write_text("base64+has/these==\r\n")
        self.serve(SAMPLE, "--token-file", "token")
        self.assertEqual(self.token, "base64+has/these==")
        self.assertEqual(self.ask(f"/metrics?{self.address.query}", Authorization=None)[0], 200)
        for wrong in "", "short", "a token that has spaces", "x" * 300:
            file.write_text(wrong)
            self.assertIn("not a token", self.refusal("serve", SAMPLE, "--token-file", "token"))
        self.assertIn("Is a directory", self.refusal("serve", SAMPLE, "--token-file", "."))

    def test_a_token_file_as_an_editor_saves_it(self):
        (self.folder / "token").write_bytes(b"\xef\xbb\xbf0123456789abcdef \t\r\n")
        self.serve(SAMPLE, "--token-file", "token")
        self.assertEqual(self.token, "0123456789abcdef")
        for given, status in ((self.token, 200), (self.token[1:], 401), ("", 401)):
            header = b"Bearer \xef\xbb\xbf" + given.encode()
            self.assertEqual(self.ask("/metrics", Authorization=header)[0], status)

    @in_own_namespaces
    def test_listening_beyond_loopback_takes_a_flag(self):
        other = "192.0.2.1"
        self.call("ip", "address", "add", other, "dev", "lo")
        self.serve(SAMPLE)
        self.assertRaises(ConnectionRefusedError, self.ask, "/metrics", at=other)
        self.serve(SAMPLE, "--listen", "0.0.0.0")
        self.assertEqual(self.ask("/metrics", at=other)[0], 200)
        self.assertEqual(self.ask("/metrics", at=other, Authorization=None)[0], 401)

    @in_own_namespaces
    def test_the_usual_port_gives_way_but_a_chosen_one_does_not(self):
        addresses = [self.start(LAPSE, "serve", SAMPLE).stdout.readline() for _ in range(2)]
        self.assertEqual([":7470/" in address for address in addresses], [True, False])
        self.assertIn("another --port", self.refusal("serve", SAMPLE, "--port", "7470"))


class Sources(ServingCase):
    def test_wrong_calls_are_explained(self):
        for arguments, words in (
            (["none.lapse"], "missing"),
            ([SAMPLE, "--port", "70000"], "no port"),
            ([SAMPLE, "--all"], "only one"),
            ([SAMPLE, "--listen", "here"], "not an IP address"),
            (["--event", "Ir"], "needs a SOURCE"),
            (["--before", SAMPLE], "needs a SOURCE"),
        ):
            self.assertIn(words, self.refusal("serve", *arguments))

    def test_different_units_are_not_compared(self):
        self.profile(FRAMES, "known", LAPSE_UNIT="steps")
        for command in ["serve"], ["export", "--format", "html", "-o", "page.html"]:
            self.assertIn("steps", self.refusal(*command, "run.lapse", "--before", SAMPLE))

    def test_functions_are_matched_by_name_and_file_in_whichever_folder(self):
        for side, places in (
            ("before", ["/old/b.c step", "/old/a.c step", "/old/a.c gone"]),
            ("after", ["/new/a.c step", "/new/c.c step", "/new/b.c step"]),
        ):
            functions = "".join("fl={}\nfn={}\n1 5\n".format(*p.split()) for p in places)
            (self.folder / side).write_text("# callgrind format\nevents: Ir\n" + functions)
        self.serve("after", "--before", "before")
        zones = json.loads(self.ask(OVERVIEW)[1])["zones"]
        before = json.loads(self.ask("/page/document/figures/0/1/0/0")[1])["before"]["paths"]
        self.assertCountEqual(
            [(zones[id]["label"], zones[id]["file"]) for id in before["zone"]],
            [("step (a.c:1)", "/new/a.c"), ("step (b.c:1)", "/new/b.c"), ("gone", "/old/a.c")],
        )

    def test_measures_threads_and_frames_that_do_not_exist_are_refused(self):
        self.profile(FRAMES, "known")
        self.serve("run.lapse")
        self.assertEqual(self.ask("/page/document/figures/0/1/10/0")[0], 200)
        threads = "0/2/0/0", "1/1/0/0", "1/0/1/0", "-1/2/0/0", "0/4294967297/0/0"
        for key in *threads, "0/1/11/0", "0/1/10/1", "0/1/0/3", "0/1/0", "0/1/0/0/":
            self.assertEqual(self.ask(f"/page/document/figures/{key}")[0], 404, key)
        self.assertEqual(self.ask(CLEAR, "POST")[0], 409)

    def test_a_stretch_needs_a_trace_and_two_times_in_order(self):
        stretch = "/page/document/figures/0/1/0/0;from={};to={}"
        self.serve(SAMPLE)
        self.assertEqual(self.ask(stretch.format(1, 2))[0], 404)
        self.serve(SAMPLE.with_name("trace-v1.lapse"))
        for start, end, status in (1, 2, 200), (0, 2**64 - 1, 200), (2, 1, 404), (1, "2;x", 404):
            self.assertEqual(self.ask(stretch.format(start, end))[0], status, (start, end))

    def test_a_folder_of_traces_is_searched(self):
        self.call(LAPSE, "run", "--trace", "-o", "runs/", "--", program("traced"), "server", 9, 3)
        self.serve("runs")
        found = json.loads(self.ask("/page/document/search/0/1/0/0;text=get%20%2Fitem%2F3")[1])
        (call,) = found["finds"]
        self.assertEqual((call["text"], call["value"]), ("GET /item/3", "3"))
        self.assertEqual(call["to"] - call["from"], 30_000_030)

    def test_every_document_is_written_for_every_sample(self):
        for sample in SAMPLE.parent.glob("*.lapse"):
            self.serve(sample)
            overview = json.loads(self.ask(OVERVIEW)[1])
            ids = {measure["name"]: measure["id"] for measure in overview["measures"]}
            scope = f"0/{len(overview['threads'])}/0/{ids[overview['firstShown']]}"
            for name in "frames", "durations", "figures":
                document = json.loads(self.ask(f"/page/document/{name}/{scope}")[1])
            columns = {column["key"]: column["values"] for column in document["zones"]["columns"]}
            shown = zip(*(columns[key] for key in ("calls", "self", "total")))
            reported = [(z["calls"], z["self"], z["total"]) for z in self.report(sample)["zones"]]
            self.assertEqual(list(shown), reported)

    def test_an_unknown_measure_is_refused_with_the_list(self):
        self.assertIn(
            "time calls bytes", self.refusal("serve", self.start_obeying(), "--event", "x")
        )

    @in_own_namespaces
    def test_the_page_of_all_processes_starts_empty_and_takes_those_that_count_time(self):
        self.serve("--all")
        self.assertEqual(json.loads(self.ask(OVERVIEW)[1])["processes"], [])
        for name in "figures", "frames", "durations", "timeline":
            self.assertEqual(self.ask(f"/page/document/{name}/0/0/0/0")[0], 200)
        self.start_obeying(LAPSE_UNIT="steps")
        pid = self.start_obeying()
        processes = json.loads(self.ask(OVERVIEW)[1])["processes"]
        self.assertEqual([process["key"] for process in processes], [str(pid)])

    def test_a_page_keeps_its_reading_while_another_goes_on(self):
        self.serve(self.start_obeying())

        def frames(viewer):
            status, text = self.ask("/page/document/frames/0/2/0/0", Lapse_Viewer=viewer)
            return len(json.loads(text)["lengths"]) if status == 200 else status

        for viewer in "abc":
            self.tell("frame 2")
            self.ask(OVERVIEW, Lapse_Viewer=viewer)
        self.assertEqual([frames(viewer) for viewer in "abc"], [1, 2, 3])
        for viewer in "defghi":
            self.ask(OVERVIEW, Lapse_Viewer=viewer)
        self.assertEqual([frames(viewer) for viewer in "abc"], [410, 2, 3])

    def test_the_page_of_a_damaged_folder_warns_until_it_is_mended(self):
        shutil.copy(SAMPLE, self.folder)
        self.serve(".")
        (self.folder / "bad.lapse").write_text("no profile" * 100)

        def run():
            self.ask(OVERVIEW)
            return self.ask("/page/document/run/0/0/0/0")[1]

        self.assertIn("bad.lapse", run())
        (self.folder / "bad.lapse").unlink()
        self.assertEqual(("bad.lapse" in run(), "elapsed" in run()), (False, True))
