"""Folded stacks as a source."""

from support import FIGURES, LAPSE, Case


class Folded(Case):
    def write(self, content, name="app.folded"):
        (self.folder / name).write_bytes(content.encode())
        return name

    def costs(self, content):
        report = self.report(self.write(content))
        return {zone["name"]: (zone["self"], zone["total"]) for zone in report["zones"]}

    def export(self, source):
        return self.call(LAPSE, "export", source, "--format", "folded", "-o", "-").stdout

    def test_stacks_add_up_and_recursion_counts_once(self):
        self.assertEqual(
            self.costs("main;walk;walk 5\nmain 1\nmain;read 2\nmain;walk;walk 4\n"),
            {"main": (1, 12), "walk": (9, 9), "read": (2, 2)},
        )

    def test_a_report_is_in_samples_and_has_no_calls(self):
        report = self.report(self.write("main;read 2\n"))
        self.assertEqual(report["unit"], "samples")
        self.assertNotIn("calls", self.call(LAPSE, "report", "app.folded").stdout)
        self.assertIn(
            "Its events are: samples.", self.refusal("report", "app.folded", "--event=Ir")
        )

    def test_names_are_kept_as_their_writers_give_them(self):
        names = [
            "<module> (C:\\x64\\new.py:12)",
            "std::map<int, long>::at(int const&) const",
            "[pool-1 tid=7]",
            "java/util/HashMap.put_[j]",
            "worker 2",
        ]
        content = "".join(f"main;{name} 3\n" for name in names)
        self.assertEqual(self.costs(content), {"main": (0, 15)} | dict.fromkeys(names, (3, 3)))

    def test_the_way_that_a_file_was_saved_changes_nothing(self):
        for content in (
            "\ufeffmain;read 2\r\nmain 1\r\n",
            "# by hand\n\nmain;read\t2  \n  main 1",
            "main; read; 2.0\nmain 1\n",
        ):
            self.assertEqual(self.costs(content), {"main": (1, 3), "read": (2, 2)}, content)

    def test_a_count_without_a_stack_belongs_to_no_zone(self):
        self.assertEqual(self.costs(" 4\nmain 1\n"), {"main": (1, 1)})

    def test_a_line_may_be_longer_than_what_recognises_the_file(self):
        costs = self.costs(";".join(f"f{i}" for i in range(15000)) + " 2\n")
        self.assertEqual((len(costs), costs["f0"], costs["f14999"]), (15000, (0, 2), (2, 2)))

    def test_an_export_is_read_back(self):
        escaped = "\\x23a\\x3bb;\\x20c\\x20;d\\x5c';e\\x5f[k] 7\n"
        self.assertEqual(set(self.costs(escaped)), {"#a;b", " c ", "d\\'", "e_[k]"})
        self.assertEqual(self.export("app.folded"), escaped)
        self.profile(FIGURES, "known")
        first = self.export("run.lapse")
        self.assertCountEqual(self.export(self.write(first)).splitlines(), first.splitlines())

    def test_a_bad_line_is_refused_by_its_number(self):
        for line, cause in {
            "main;read": "does not end in a space and a count",
            "oops": "does not end in a space and a count",
            "main;read -3": "does not end in a space and a count",
            "main;read 0x10": "does not end in a space and a count",
            "main;read 1.5": "is a fraction",
            "main;read 1.000": "is a fraction",
            f"main;read {2**64}": "more than 2\\^64",
        }.items():
            for number, content in ((1, f"{line}\nmain 1\n"), (3, f"main 1\n\n{line}\n")):
                self.assertRegex(
                    self.refusal("report", self.write(content)), f"line {number}: .*{cause}"
                )
        self.assertIn("line 1: ", self.refusal("report", self.write("main;read\n")))
        self.assertIn("line 2: ", self.refusal("report", self.write(f"a {2**63}\nb {2**63}\n")))

    def test_a_file_with_two_counts_is_refused_by_name(self):
        self.assertIn("difffolded", self.refusal("report", self.write("a;b 1 2\na 0 4\n")))

    def test_code_is_not_taken_for_stacks(self):
        code = self.write("int main(void)\n{\n    work(); return 0;\n}\n")
        self.assertIn("is not a lapse profile", self.refusal("report", code))
