"""Maximums, inlined functions, and the measures that a report does not show."""

from serving import ServingCase, in_own_namespaces
from support import FIGURES, LAPSE, Case, program, sums, zones

EVENTS = "events: Ir Dr Dw\nfn=main\n1 7 2 1\n"


class Maximum(Case):
    def setUp(self):
        super().setUp()
        self.call(program("made_up_measure"), "run.lapse", 700)

    def test_no_view_adds_it_up(self):
        report = self.report("run.lapse", "--event", "heat", "--view", "tree")
        self.assertEqual([(r["self"], r["total"]) for r in report["tree"]], [(60, 90), (90, 90)])
        self.assertEqual([edge["total"] for edge in report["edges"]], [90, 90])
        text = self.call(LAPSE, "report", "run.lapse", "--event", "heat").stdout
        self.assertIn("at most 90 degrees (heat)", text)
        self.assertRegex(text, r"60 +66.7% +90 +100.0% +morning")

    def test_processes_add_up_only_the_other_measures(self):
        self.call(program("made_up_measure"), "more.lapse", 800)
        self.assertEqual(sums(self.report(".", "--event", "coffee"))["meeting"], (None, 1500, 1500))
        self.assertEqual(sums(self.report(".", "--event", "heat"))["morning"], (None, 60, 90))


class Inlined(Case):
    def setUp(self):
        super().setUp()
        self.call(program("made_up_measure"), "run.lapse", 700, "sip")

    def show(self, command, *options):
        return self.call(LAPSE, command, "run.lapse", "--event", "coffee", *options).stdout

    def test_it_is_part_of_its_host_unless_asked_for(self):
        hidden = sums(self.report("run.lapse", "--event", "coffee"))
        self.assertEqual(hidden, {"morning": (None, 100, 895), "meeting": (None, 795, 795)})
        shown = sums(self.report("run.lapse", "--event", "coffee", "--inlined"))
        self.assertEqual((shown["meeting"], shown["sip"]), ((None, 700, 795), (None, 95, 95)))
        heat = sums(self.report("run.lapse", "--event", "heat"))
        self.assertEqual(heat["meeting"], (None, 95, 95))

    def test_other_commands(self):
        folded = ["--format", "folded", "-o", "-"]
        self.assertEqual(self.show("export", *folded), "morning 100\nmorning;meeting 795\n")
        self.assertIn("morning;meeting;sip 95\n", self.show("export", *folded, "--inlined"))
        for options, has_it in ([], False), (["--inlined"], True):
            self.assertEqual("sip" in self.show("diff", "run.lapse", *options), has_it)
            self.show("graph", "-o", "out.dot", *options)
            self.assertEqual("sip" in (self.folder / "out.dot").read_text(), has_it)
        self.show("save", "-o", "saved.lapse")
        self.assertIn("sip", sums(self.report("saved.lapse", "--inlined")))


class Others(Case):
    def test_a_report_names_the_events_that_it_did_not_read(self):
        (self.folder / "events").write_text(EVENTS)
        for options, others in ([], {"Dr", "Dw"}), (["--event", "Dw"], {"Ir", "Dr"}):
            text = self.call(LAPSE, "report", "events", *options).stdout
            names = text.partition("--event NAME shows:")[2].split()
            self.assertEqual(sorted(names), sorted({*others, "calls"}))
        (self.folder / "one").write_text("events: Ir\nfn=main\n1 7\n")
        self.assertNotIn("other measures", self.call(LAPSE, "report", "one").stdout)

    def test_the_sums_of_a_folder_go_by_name(self):
        for name, status in ("apart", 0), ("together", 2):
            (self.folder / name).mkdir()
            (self.folder / name / "a").write_text(f"events: Ir Dw Dr\nfn=f\n1 1 1 {2**63}\n")
            costs = f"{2**63} 1" if status else f"1 {2**63}"
            (self.folder / name / "b").write_text(f"events: Ir Dr Dw\nfn=f\n1 2 {costs}\n")
            done = self.call(LAPSE, "merge", "-o", f"{name}.lapse", name, status=status)
            self.assertEqual("the sum of 'Dr' past 2^64" in done.stderr, status == 2)

    def test_bytes_come_back_from_pprof(self):
        counted = zones(self.profile(FIGURES, "known"))["parse"]["bytes"]
        self.assertGreater(counted, 0)
        self.call(LAPSE, "export", "run.lapse", "--format", "pprof", "-o", "out")
        self.assertEqual(zones(self.report("out"))["parse"]["bytes"], counted)
        self.assertIn("bandwidth", self.call(LAPSE, "report", "out").stdout)


class Metrics(ServingCase):
    def scrape(self, *arguments):
        self.serve(*arguments)
        status, text = self.ask("/metrics")
        self.assertEqual(status, 200, text)
        self.call("promtool", "check", "metrics", input=text)
        return text

    @in_own_namespaces
    def test_the_chosen_event(self):
        self.call(program("made_up_measure"), "run.lapse", 700)
        text = self.scrape("run.lapse", "--event", "coffee")
        self.assertRegex(text, r'(?m)^lapse_zone_units_total\{.*unit="cups",zone="morning".* 800$')
        self.assertNotRegex(text, r"(?m)^lapse_zone_(calls|seconds)_total")

    @in_own_namespaces
    def test_imported_files(self):
        (self.folder / "events").write_text(EVENTS)
        text = self.scrape("events", "--event", "Dr")
        self.assertRegex(text, r'(?m)^lapse_zone_self_units_total\{.*unit="Dr",zone="main".* 2$')
        (self.folder / "all").mkdir()
        (self.folder / "all" / "a.folded").write_text("main;read 2\nmain 1\n")
        self.assertRegex(self.scrape("all"), r'(?m)^lapse_zone_units_total\{.*zone="main".* 3$')
