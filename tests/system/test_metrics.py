"""/metrics, as promtool and Prometheus itself read it."""

import json
import re
import urllib.parse
import urllib.request

from made_up_counts import save_counts
from serving import NAMESPACES, ServingCase, in_own_namespaces
from support import FIGURES, FRAMES, LAPSE, SOURCE, sums, wait_until, zones

CALLS = "lapse_zone_calls_total"
DURATION = "lapse_zone_call_duration_seconds"
MANUAL = (SOURCE / "docs" / "live.md").read_text()


def block_of_manual(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


class Metrics(ServingCase):
    def scrape(self, checks=True):
        status, text = self.ask("/metrics")
        self.assertEqual(status, 200, text)
        if checks:
            self.call("promtool", "check", "metrics", input=text)
        lines = [line.rsplit(" ", 1) for line in text.split("\n")[:-1] if line[0] != "#"]
        self.samples = {series: float(value) for series, value in lines}
        self.assertEqual(len(self.samples), len(lines), "a series is there twice")

    def values(self, name, by="zone", **labels):
        found = {}
        for series, value in self.samples.items():
            own = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', series))
            if series.split("{")[0] == name and all(own[k] == str(v) for k, v in labels.items()):
                found[re.sub(r"\\(.)", r"\1", own[by])] = value
        return found

    def test_figures_are_those_of_the_report(self):
        report = self.profile(FRAMES, "known", PMI_RANK=3)
        self.serve("run.lapse")
        self.scrape()
        names = CALLS, "lapse_zone_self_seconds_total", "lapse_zone_seconds_total"
        for zone, (calls, own, total) in sums(report).items():
            self.assertEqual([self.values(n)[zone] for n in names], [calls, own / 1e9, total / 1e9])
        buckets = self.values(DURATION + "_bucket", by="le", zone="ai")
        limits = "0.001", "0.003", "0.03", "0.1", "+Inf"
        self.assertEqual([buckets[limit] for limit in limits], [0, 9, 9, 10, 10])
        self.assertAlmostEqual(self.values(DURATION + "_sum")["ai"], 0.058, delta=0.002)
        self.assertEqual(self.values("lapse_value", by="name"), {"enemies": 20})
        self.assertEqual(self.values("lapse_frames_total", by="program", rank=3), {FRAMES.name: 10})

    def test_unknown_calls_have_no_series(self):
        save_counts(self, "time 5 main parse\ncalls 1 main\ncalls 7 tiny")
        self.serve("run.lapse")
        self.scrape()
        self.assertEqual(self.values(CALLS), {"main": 1, "tiny": 7})
        self.assertEqual(self.values("lapse_zone_seconds_total")["parse"], 0.005)

    def test_bytes_are_those_of_the_report(self):
        report = self.profile(FIGURES, "known")
        self.serve("run.lapse")
        self.scrape()
        counted = zones(report)["parse"]["bytes"]
        self.assertEqual(self.values("lapse_zone_bytes_total"), {"parse": counted})

    def test_another_unit_is_not_called_seconds(self):
        self.profile(FRAMES, "known", LAPSE_UNIT="guest cycles")
        self.serve("run.lapse")
        self.scrape()
        self.assertEqual(self.values("lapse_zone_units_total", unit="guest cycles")["ai"], 58e6)
        self.assertFalse([series for series in self.samples if "seconds" in series])

    def test_long_names_that_differ_at_the_end_stay_apart(self):
        self.profile(FIGURES, "names", "描" * 200 + "a", "描" * 200 + "b", '"' * 255, "\uffff")
        self.serve("run.lapse")
        self.scrape()
        found = self.values(CALLS)
        self.assertEqual(list(found.values()), [1] * 4)
        self.assertLessEqual({'"' * 255, r"\xef\xbf\xbf"}, set(found))
        self.assertEqual(max(len(name.encode()) for name in found), 255)

    def test_names_stay_text(self):
        self.serve(self.start_obeying())
        names = ['a"} 1', "back\\slash", "</script>", "描画", "le=,"]
        self.tell(*(f"call {name}" for name in [*names, "\x1b[2J"]))
        self.scrape()
        self.assertEqual(set(self.values(CALLS)), {*names, "\\x1b[2J", "session", "wait for disk"})

    @in_own_namespaces
    def test_runs_with_one_pid_keep_their_own_series(self):
        for _ in range(2):
            self.call(*NAMESPACES, FRAMES, "known", LAPSE_DIR=self.folder)
        self.serve(".")
        self.scrape()
        self.assertEqual(self.values(CALLS, by="pid", zone="ai"), {"1": 10, "1.2": 10})

    def test_a_folder_may_gain_another_unit_and_be_emptied(self):
        self.call(FRAMES, "known", LAPSE_DIR=self.folder)
        self.serve(".")
        self.call(FRAMES, "known", LAPSE_DIR=self.folder, LAPSE_UNIT="steps")
        self.scrape()
        for name, total in (("lapse_zone_seconds_total", 0.058), ("lapse_zone_units_total", 58e6)):
            self.assertEqual(self.values(name)["ai"], total)
        for file in self.folder.glob("*.lapse"):
            file.unlink()
        self.scrape()
        self.assertEqual(self.samples["lapse_processes"], 0)

    def test_a_bad_file_in_a_folder_is_counted_and_the_rest_is_scraped(self):
        self.call(FRAMES, "known", LAPSE_DIR=self.folder)
        (whole,) = self.folder.glob("*.lapse")
        self.serve(".")
        self.scrape()
        self.assertEqual(self.samples["lapse_files_unreadable"], 0)
        (self.folder / "0 half copied.lapse").write_bytes(whole.read_bytes()[:600])
        (self.folder / "~ empty.lapse").touch()
        self.scrape()
        self.assertEqual(self.samples["lapse_files_unreadable"], 2)
        self.assertEqual(self.values(CALLS)["ai"], 10)

    def test_sums_never_fall_until_a_clear(self):
        pid = self.start_obeying("real clock")
        self.tell(*["call work"] * 50)
        self.call(LAPSE, "ctl", pid, "off")
        self.serve(pid)
        self.samples = {}
        for _ in range(40):
            earlier = self.samples
            self.scrape(checks=False)
            self.assertFalse(
                [series for series in earlier if self.samples[series] < earlier[series]]
            )
        self.call(LAPSE, "ctl", pid, "on")
        self.call(LAPSE, "ctl", pid, "clear")
        self.tell("call work")
        self.scrape()
        self.assertEqual(self.values(CALLS)["work"], 1)

    @in_own_namespaces
    def test_processes_are_followed_as_they_come_and_go(self):
        self.serve()
        self.scrape()
        self.assertEqual(self.samples["lapse_processes"], 0)
        first, first_host = self.start_obeying(), self.host
        second = self.start_obeying()
        self.scrape()
        self.assertEqual(set(self.values(CALLS, by="pid")), {str(first), str(second)})
        first_host.kill()
        first_host.wait()
        self.scrape()
        self.assertEqual(set(self.values(CALLS, by="pid")), {str(second)})

    @in_own_namespaces
    def test_the_cap_keeps_the_largest_zones_and_a_share_for_each_process(self):
        crowded = self.start_obeying()
        self.tell(*(f"call zone {i}" for i in range(40)), "call zone 39")
        quiet = self.start_obeying()
        self.serve("--all")
        self.scrape()
        wanted = len(self.samples)
        self.serve("--all", "--max-series", "200")
        self.scrape()
        self.assertIn(len(self.samples), range(180, 201))
        self.assertEqual(self.samples["lapse_series_dropped"], wanted - len(self.samples))
        self.assertIn("zone 39", self.values(CALLS, pid=crowded))
        self.assertEqual(set(self.values(CALLS, pid=quiet)), {"session", "wait for disk"})

    @in_own_namespaces
    def test_prometheus_scrapes_two_processes_as_the_manual_says(self):
        expected = {}
        for count in 3, 5:
            expected[str(self.start_obeying())] = str(count)
            self.tell(*["call request"] * count)
        self.serve("--all", "--port", "7470", "--token-file", "lapse-token")
        configuration = "global: {scrape_interval: 250ms}\n" + block_of_manual("yaml")
        (self.folder / "prometheus.yml").write_text(configuration)
        self.start("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data")

        def query(text):
            address = "http://127.0.0.1:9090/api/v1/query?query=" + urllib.parse.quote(text)
            try:
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    address
                ) as got:
                    return json.load(got)["data"]["result"]
            except OSError:
                return []

        found = wait_until(lambda: query(CALLS + '{zone="request"}'), 90)
        self.assertEqual({one["metric"]["pid"]: one["value"][1] for one in found}, expected)
        for text in block_of_manual("promql").split("\n\n"):
            wait_until(lambda: query(text))
