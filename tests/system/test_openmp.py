"""The functions that compilers make, as of OpenMP directives, have names, files and lines."""

from support import LAPSE, SOURCE, Case, edge_calls, not_sanitized, zones

PROGRAM = SOURCE / "tests" / "programs" / "openmp.cpp"


def line_of(comment):
    lines = PROGRAM.read_text().splitlines()
    return next(at for at, text in enumerate(lines, 1) if text.endswith(f"// {comment}"))


@not_sanitized
class OpenMP(Case):
    def build(self, compiler, *flags):
        self.call(LAPSE, "cc", compiler, "-fopenmp", *flags, PROGRAM, "-o", "app")
        report = self.profile("./app", OMP_WAIT_POLICY="passive")
        for zone in report["zones"]:
            self.assertEqual((zone["file"], zone["line"] > 0), (str(PROGRAM), True), zone["name"])
            self.assertNotRegex(zone["name"], r"[._]omp[._]")
        return report

    def check_optimized(self, compiler, task, *flags):
        report = self.build(compiler, "-O2", *flags)
        for name, comment, callee, calls in (
            ("rows (OpenMP region)", "loop", "in_loop", 10),
            ("rows (OpenMP region 2)", "second", "in_second", 2),
            (task, "task", "in_task", 2),
            ("scale<int> (OpenMP region)", "template", "in_template", 4),
            ("scale<double> (OpenMP region)", "template", "in_template", 4),
        ):
            self.assertEqual(edge_calls(report).get((name, callee)), calls, edge_calls(report))
            self.assertEqual(zones(report)[name]["line"], line_of(comment), name)
        self.assertEqual(zones(report)["rows"]["calls"], 1)
        for source in ("app", "run.lapse"):
            listing = self.call(LAPSE, "annotate", source, "rows (OpenMP region 2)").stdout
            self.assertIn("sink = in_second(1);", listing)
            self.assertNotIn("in_loop", listing)

    def test_gcc(self):
        self.check_optimized("g++", "rows (OpenMP region 3)")

    def test_clang(self):
        self.check_optimized("clang++", "rows (OpenMP task)")

    def test_clang_at_a_fixed_address(self):
        self.check_optimized("clang++", "rows (OpenMP task)", "-fno-pie", "-no-pie")

    def test_without_optimization(self):
        self.assertIn(("rows (OpenMP region)", "in_loop"), edge_calls(self.build("g++")))
        edges = edge_calls(self.build("clang++"))
        self.assertEqual(edges["rows (OpenMP region)", "rows (OpenMP region body)"], 2)
        self.assertEqual(edges["rows (OpenMP region body)", "in_loop"], 10)
