"""Hand-placed zones: ends after a jump, the names of zones and threads, and marked functions."""

import collections
import itertools
import os

from support import BUILD, LAPSE, SOURCE, Case, calls, edge_calls, not_sanitized, warnings, zones

CC, CXX = os.environ["CC"], os.environ["CXX"]
PROGRAMS = SOURCE / "tests" / "programs"
INCLUDE = f"-I{SOURCE}/include"
LIBRARY = ["-xnone", BUILD / "lib/liblapse.a", "-pthread"]
STRICT = "-Wall -Wextra -Wshadow -Wpedantic -Wconversion -Wundef -Werror".split()
IN_C = [["gcc", "-xc", "-std=c99"], ["clang", "-xc", "-std=c99"]]
IN_CXX = [["g++", "-xc++", "-std=c++11"], ["clang++", "-xc++", "-std=c++11"]]


def calls_and_totals(report):
    return {zone["name"]: (zone["calls"], zone["total"]) for zone in report["zones"]}


@not_sanitized
class Ends(Case):
    def test_an_end_closes_its_own_zone(self):
        short, longer = (100, 100), (100, 300)
        expected = [
            {"request": short, "middle": short, "inner": short},
            {"request": short, "scoped": short, "middle": short, "inner": short},
            {"request": short, "scoped": short, "inner": short},
            {"request": longer, "middle": short, "inner": short},
            # Its first pass looks like a jump, and ends the request with the zone inside it.
            {"request": (100, 298), "inner": short},
        ]
        for language, level in itertools.product(([CC], [CXX, "-xc++"]), ("-O0", "-O2")):
            self.call(*language, level, INCLUDE, PROGRAMS / "jumps.c", *LIBRARY)
            for scenario, figures in enumerate(expected):
                with self.subTest(language=language, level=level, scenario=scenario):
                    report = self.profile("./a.out", scenario)
                    found = calls_and_totals(report)
                    self.assertEqual(found.pop("all"), (1, 100100 if scenario < 3 else 100300))
                    self.assertEqual(found, figures)
                    self.assertNotIn("unmatched-end", warnings(report))

    def test_the_hot_path_and_the_hooks_do_the_same(self):
        for compiler in ([CC], [CXX, "-xc++"]):
            self.call(LAPSE, "cc", *compiler, "-O2", PROGRAMS / "jumps.c")
            for clock, scenario in itertools.product(("counter", "tick"), range(3)):
                report = self.profile("./a.out", scenario, LAPSE_CLOCK=clock)
                request = zones(report)["request"]
                self.assertEqual((request["calls"], request["max_depth"]), (100, 1))
                self.assertEqual(report["threads"][0]["open"], [])

    def test_where_no_jump_can_land_an_end_closes_the_innermost_zone(self):
        source = (
            '#include <lapse.h>\nvoid begin(void) { LAPSE_BEGIN("inner"); }\n'
            'int main(void) { LAPSE_BEGIN("outer"); begin(); LAPSE_END();'
            ' { LAPSE_ZONE("next"); } LAPSE_END(); }'
        )
        self.call(CC, INCLUDE, "-xc", "-", *LIBRARY, input=source)
        report = self.profile("./a.out")
        self.assertEqual((edge_calls(report)["outer", "next"], warnings(report)), (1, {}))


@not_sanitized
class Names(Case):
    MACROS = ["LAPSE_ZONE(%s);", "LAPSE_ZONE_BYTES(%s, 1);", "LAPSE_BEGIN(%s); LAPSE_END();"]
    COUNTER = "LAPSE_COUNTER(%s, 1);"

    def test_a_constant_is_a_name(self):
        for language in IN_C + IN_CXX:
            pointer = "static const char *const" if language in IN_C else "constexpr const char *"
            names = ("array", "pointer", '"two " "parts"', "__func__")
            body = "".join(macro % name for macro in self.MACROS + [self.COUNTER] for name in names)
            source = (
                '#include <lapse.h>\nstatic const char array[] = "array";\n'
                f'int main(void) {{ {pointer} pointer = "pointer"; {body} return 0; }}\n'
            )
            flags = [*language, *STRICT, INCLUDE]
            self.call(*flags, "-DLAPSE_ENABLED=0", "-fsyntax-only", "-", input=source)
            self.call(*flags, "-", *LIBRARY, input=source)
            self.assertEqual(
                calls(self.profile("./a.out")),
                dict.fromkeys(["array", "pointer", "two parts", "main"], 3),
            )

    def test_a_name_that_can_change_gets_one_error_that_says_what_to_do(self):
        uses = [macro % name for macro in self.MACROS + [self.COUNTER] for name in ("text", "room")]
        body = "\n".join(uses)
        source = f"#include <lapse.h>\nchar room[9];\nvoid f(const char *text) {{\n{body} }}\n"
        for language, enabled in itertools.product(IN_C + IN_CXX, (0, 1)):
            flags = ["-O2", "-fsyntax-only", f"-DLAPSE_ENABLED={enabled}", INCLUDE, "-"]
            said = self.call(*language, *flags, input=source, status=1).stderr
            errors = [line for line in said.splitlines() if " error: " in line]
            self.assertEqual(["LAPSE_BEGIN_NAMED" in line for line in errors], [True] * 8, said)


@not_sanitized
class ThreadNames(Case):
    def setUp(self):
        super().setUp()
        self.call(CC, "-D_GNU_SOURCE", INCLUDE, PROGRAMS / "named_threads.c", *LIBRARY)

    def by_name(self, zone_name, figure):
        found = collections.Counter()
        for thread in self.report("run.lapse", "--threads")["threads"]:
            found[thread["name"]] += sum(
                z[figure] for z in thread["zones"] if z["name"] == zone_name
            )
        return {name: value for name, value in found.items() if value}

    def test_short_threads_keep_their_names(self):
        threads = {"reader": 1000, "writer": 1000, "late": 100}
        for way in ("before", "after", "by another", "by macro", "in its only zone"):
            with self.subTest(way):
                report = self.profile("./a.out", way, "own clock")
                self.assertEqual(sum(thread["count"] for thread in report["threads"]), 2100)
                self.assertLess(len(report["threads"]), 512)
                self.assertEqual(self.by_name("worker", "calls"), threads)
                self.assertEqual(
                    self.by_name("worker", "self"), {name: n * 1000 for name, n in threads.items()}
                )
        for clock in ("counter", "tick", "cpu"):
            self.profile("./a.out", "after", LAPSE_CLOCK=clock)
            self.assertEqual(self.by_name("job", "calls"), threads)

    def test_a_thread_that_never_ends_has_its_name(self):
        self.profile("./a.out", "and never ends")
        self.assertEqual(self.by_name("job", "calls"), {"server": 5})


@not_sanitized
class MarkedFunctions(Case):
    def test_a_marked_function_is_one_zone_in_a_hooked_build(self):
        in_c = dict.fromkeys(["called", "unmarked", "inlined", "holds_inlined"], 7)
        in_c |= {"main": 1, "called_and_inlined": 14, "recursive": 21}
        in_cxx = in_c | {"Shape::Shape": 7, "Shape::draw": 7, "add": 14}
        for language, level in itertools.product(IN_C + IN_CXX, ("-O0", "-O2")):
            with self.subTest(language=language, level=level):
                self.call(LAPSE, "cc", *language, level, PROGRAMS / "marked.c")
                report = self.profile("./a.out", LAPSE_CLOCK="counter")
                self.assertEqual(
                    sorted((zone["name"], zone["calls"]) for zone in report["zones"]),
                    sorted((in_c if language in IN_C else in_cxx).items()),
                )
                edges = edge_calls(report)
                self.assertEqual((edges["main", "called"], edges["called", "unmarked"]), (7, 7))
                self.assertEqual(warnings(report), {})
