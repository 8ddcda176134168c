"""lapse graph, as Graphviz itself reads and draws it."""

import re
from xml.etree import ElementTree

from support import FIGURES, LAPSE, Case

SVG = "{http://www.w3.org/2000/svg}"


class Graph(Case):
    def drawn(self, *options):
        """Each node's lines by its name, and each edge's by the names of its ends."""
        self.call(LAPSE, "graph", "run.lapse", "-o", "graph.svg", *options)
        groups = {
            group.find(f"{SVG}title").text: [
                text.text.strip() for text in group.findall(f"{SVG}text")
            ]
            for group in ElementTree.parse(self.folder / "graph.svg").iter(f"{SVG}g")
            if group.get("class") in ("node", "edge")
        }
        # What stands for a zone's other callers or callees is an end in brackets.
        ends = {
            key: lines[0] if key[0] == "z" else f"[{' '.join(lines)}]"
            for key, lines in groups.items()
        }
        self.boxes = [lines for key, lines in groups.items() if re.fullmatch(r"z\d+", key)]
        nodes = {lines[0]: lines[1:] for lines in self.boxes}
        edges = {
            tuple(ends[end] for end in key.split("->")): lines
            for key, lines in groups.items()
            if "->" in key
        }
        return nodes, edges

    def calls_of(self, *calls, **self_costs):
        """Makes a callgrind file the profile. A call is a caller, a callee and a cost."""
        text = "creator: callgrind-3.19.0\nevents: Ir\n"
        text += "".join(f"fn={name}\n1 {cost}\n" for name, cost in self_costs.items())
        text += "".join(f"fn={a}\ncfn={b}\ncalls=1 1\n1 {cost}\n" for a, b, cost in calls)
        (self.folder / "run.lapse").write_text(text)

    def test_it_has_the_reports_figures_and_recursion_counts_once(self):
        self.profile(FIGURES, "known")
        nodes, edges = self.drawn()
        self.assertEqual(nodes["main"], ["81.5% total, 44.4% self", "2 calls"])
        self.assertEqual(
            edges,
            {
                ("main", "main"): ["1 call"],
                ("main", "parse"): ["37.0%", "2 calls"],
                ("load", "parse"): ["14.8%", "1 call"],
                ("parse", "token"): ["11.1%", "3 calls"],
            },
        )

    def test_small_zones_are_pruned(self):
        self.profile(FIGURES, "known")
        self.assertEqual(set(self.drawn("--threshold", "15")[0]), {"main", "parse", "load"})
        self.assertEqual(set(self.drawn("--top", "2")[0]), {"main", "parse"})

    def test_a_long_chain_is_cut_short_and_keeps_its_hot_end(self):
        self.profile(FIGURES, "chain", 5000)
        nodes, edges = self.drawn()
        self.assertEqual((len(nodes), len(edges)), (2, 2))
        self.assertEqual(edges["link 0", "end"], ["through 4,999 more", "50.0%", "1 call"])
        self.assertEqual(edges["link 0", "[link 1]"], ["50.0%"])

    def test_time_in_many_small_callees_is_shown_as_one(self):
        self.profile(FIGURES, "many_names", 1000)
        self.assertEqual(
            self.drawn()[1],
            {
                ("main", "known"): ["66.7%", "1,000 calls"],
                ("main", "[request 0 and 999 more]"): ["33.3%"],
            },
        )

    def test_time_from_callers_that_are_not_drawn_is_shown(self):
        self.profile(FIGURES, "known")
        edges = self.drawn("--top", "2")[1]
        self.assertEqual(edges["[load]", "parse"], ["14.8%"])
        self.assertEqual(edges["parse", "[token]"], ["11.1%"])

    def test_each_way_to_a_zone_through_others_is_shown(self):
        ways = [("main", "a", 45), ("a", "to_a", 45), ("to_a", "work", 45)]
        ways += [("main", "b", 55), ("b", "work", 50)]
        self.calls_of(*ways, ("a", "tiny", 0), b=5, work=95)
        edges = self.drawn("--top", "3")[1]
        self.assertEqual(edges["main", "work"], ["through 2 more", "about 45.0%"])
        self.assertEqual(edges["b", "work"], ["50.0%", "1 call"])

    def test_time_that_goes_back_to_an_open_zone_is_shown(self):
        self.profile(FIGURES, "dispatches", "sort", "match")
        self.assertEqual(self.drawn()[1]["script", "dispatch"], ["100.0%", "2 calls"])

    def test_time_that_closes_a_cycle_in_a_callgrind_file_is_shown(self):
        inner = [("run'2", "map", 45), ("map", "run'2", 45)]
        self.calls_of(("run", "run'2", 100), *inner, **{"run'2": 100})
        nodes, edges = self.drawn()
        self.assertEqual(nodes["map"][0], "45.0% total, 0.0% self")
        self.assertEqual(edges["map", "run"], ["about 45.0%", "1 call"])

    def test_a_recursive_dispatcher_is_not_taken_for_a_link_of_a_chain(self):
        self.profile(FIGURES, "dispatches", "sort", "match", "format", "join")
        self.assertEqual(self.drawn("--top", "6")[1]["dispatch", "sort"], ["25.0%", "1 call"])

    def test_names_stay_text(self):
        names = ['a "b" \\N \\', "</text><script>", "&amp; &lt;", "two\nlines", "計算", "x" * 20000]
        self.profile(FIGURES, "names", *names, b"\xff")
        shown = names[:3] + ["two\\nlines", "計算", "x" * 64 + "…", "\\xff"]
        self.assertEqual(set(self.drawn()[0]), set(shown))

    def test_a_long_name_keeps_its_end(self):
        self.profile(FIGURES, "names", "計" * 500 + " one", "計" * 500 + " two", "a" * 40 + "b" * 40)
        self.drawn()
        self.assertCountEqual(
            [lines[:2] for lines in self.boxes],
            [["計" * 21 + "…", "計" * 20 + end] for end in (" one", " two")] + [["a" * 40, "b" * 40]],
        )

    def test_each_kind_of_file_and_what_is_missing(self):
        self.profile(FIGURES, "known")
        self.call(LAPSE, "graph", "run.lapse", "-o", "graph.PNG")
        self.assertEqual((self.folder / "graph.PNG").read_bytes()[:4], b"\x89PNG")
        self.call(LAPSE, "graph", "run.lapse", "-o", "graph.dot", PATH="/none")
        self.assertIn("parse", self.call("dot", "-Tplain", "graph.dot").stdout)
        without = self.call(LAPSE, "graph", "run.lapse", "-o", "new.png", PATH="/none", status=2)
        self.assertIn("Install the package graphviz", without.stderr)
        self.assertFalse((self.folder / "new.png").exists())
        self.assertIn(".png, .svg or .dot", self.refusal("graph", "run.lapse", "-o", "graph.pdf"))
