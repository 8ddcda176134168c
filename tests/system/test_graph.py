"""lapse graph, as Graphviz itself reads and draws it."""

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
        nodes = {lines[0]: lines[1:] for key, lines in groups.items() if "->" not in key}
        edges = {
            tuple(groups[end][0] for end in key.split("->")): lines
            for key, lines in groups.items()
            if "->" in key
        }
        return nodes, edges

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
        self.assertEqual((len(nodes), len(edges)), (2, 1))
        self.assertEqual(edges["link 0", "end"], ["through 4,999 more", "50.0%", "1 call"])

    def test_a_recursive_dispatcher_is_not_taken_for_a_link_of_a_chain(self):
        self.profile(FIGURES, "dispatches", "sort", "match", "format", "join")
        self.assertEqual(self.drawn("--top", "6")[1]["dispatch", "sort"], ["25.0%", "1 call"])

    def test_names_stay_text(self):
        names = ['a "b" \\N \\', "</text><script>", "&amp; &lt;", "two\nlines", "計算", "x" * 20000]
        self.profile(FIGURES, "names", *names, b"\xff")
        shown = names[:3] + ["two\\nlines", "計算", "x" * 48 + "…", "\\xff"]
        self.assertEqual(set(self.drawn()[0]), set(shown))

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
