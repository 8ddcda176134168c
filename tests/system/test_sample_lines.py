"""The lines and instructions of a sampled profile, in `lapse annotate` and in the page."""

import base64
import json
import platform
import re
import subprocess
import unittest
import zlib

from support import LAPSE, Case, not_sanitized, zones

PROGRAM = """#include <stdlib.h>
#include <string.h>
#include <time.h>
volatile unsigned sink = 1;
static inline __attribute__((always_inline)) void stir(int rounds)
{
    for (int i = 0; i < rounds; i++) sink = sink * 33 + 1;
}
static inline __attribute__((always_inline)) void blend(int rounds)
{
    for (int i = 0; i < rounds; i++) sink = sink * 33 + 2;
    stir(rounds);
}
__attribute__((noinline, cold)) void rare(void) { sink++; }
__attribute__((noinline)) void other(void) { stir(20000); }
__attribute__((noinline)) void work(int is_odd)
{
    for (int i = 0; i < 120000; i++) sink = sink * 33 + 3;
    blend(20000);
    other();
    if (is_odd) { rare(); for (int i = 0; i < 40000; i++) sink = sink * 33 + 4; }
}
int main(int count, char **words)
{
    static char text[1 << 20];
    memset(text, 'a', sizeof text - 1);
    for (int i = 0; clock() < CLOCKS_PER_SEC / 4; i++)
        if (count > 1) sink += strspn(text, words[1]); else work(i & 1);
}
"""
VDSO = """#include <time.h>
int main(void)
{
    struct timespec now;
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 100000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}
"""
GENERATOR = r"""#include <string.h>
#include <sys/mman.h>
#include <time.h>
int main(void)
{
    void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
    memcpy(code, "\xff\xcf\x75\xfc\xc3", 5); /* counts its argument down */
    while (clock() < CLOCKS_PER_SEC / 10) ((void (*)(int))code)(1000000);
}
"""
ROW = r"^[> ] +([\d.]+) (\S?s) +([\d.]+)%"
NS = {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1}


def body(listing):
    return listing.split("\n\n", 2)[2]


def line_shares(listing):
    return {int(r[3]): float(r[2]) for r in re.findall(ROW + r"  app.c:(\d+)", body(listing), re.M)}


def instruction_costs(listing):
    found = re.findall(ROW + r" +[\da-f]+  ", body(listing), re.M)
    return [float(number) * NS[unit] for number, unit, _ in found]


@not_sanitized
class Sampled(Case):
    def build(self, *flags, program=PROGRAM):
        (self.folder / "app.c").write_text(program)
        self.call("gcc", "-O2", "-Wl,--build-id", *flags, "app.c", "-o", "app")

    def annotate(self, name, *options):
        """Also checks that the instructions hold all of the function's self time."""
        listing = self.call(LAPSE, "annotate", "run.lapse", name, *options).stdout
        own = zones(self.report("run.lapse", *options))[name]["self"]
        self.assertAlmostEqual(sum(instruction_costs(listing)) / own, 1, delta=0.01, msg=listing)
        return listing

    def hottest(self, report, binary="/"):
        found = [zone for zone in report["zones"] if binary in (zone["binary"] or "")]
        return max(found, key=lambda zone: zone["self"])["name"]

    def test_lines_calls_and_cold_parts(self):
        self.build("-g", "-freorder-blocks-and-partition")
        self.profile("./app")
        listing = self.annotate("work")
        shares = line_shares(listing)
        self.assertAlmostEqual(sum(shares.values()), 100, delta=0.5)
        self.assertAlmostEqual(shares[18], 66.7, delta=20)
        self.assertRegex(listing, r"hottest lines.*\n>.*app.c:18  for")
        self.assertRegex(listing, r"(call|bl) .*<other>  \[\+[\d.]+ ms in calls\]")
        self.assertRegex(listing, r"(?s)\nwork.cold:\n.*% +[\da-f]+  ")

    def test_inlined_functions_have_their_own_costs(self):
        self.build("-g")
        self.profile("./app")
        listing = self.annotate("stir", "--inlined")
        self.assertEqual(set(line_shares(listing)), {7})
        self.assertEqual({"work", "other"}, set(re.findall(r"^(\w+):$", listing, re.M)))
        listing = self.annotate("blend", "--inlined")
        self.assertEqual(set(line_shares(listing)), {11})
        self.assertRegex(listing, r"app.c:12  stir\(rounds\);  \[\+[\d.]+ ms in calls\]")
        listing = self.annotate("work", "--inlined")
        self.assertFalse({7, 11, 19} & set(line_shares(listing)))
        self.assertRegex(listing, r"app.c:19  blend\(20000\);  \[\+[\d.]+ ms in calls\]")

    def test_without_debug_info_or_symbols(self):
        for flags in ([], ["-s"], ["-s", "-no-pie"]):
            self.build(*flags)
            name = self.hottest(self.profile("./app"))
            self.assertRegex(name, r"^app\+0x" if flags else "^work$")
            listing = self.annotate(name)
            self.assertRegex(listing, r"no debug info.*\n\nhottest instructions.*\n>")
            self.assertRegex(listing, r"(call|bl) .*in calls\]")
            self.assertRegex(listing, r"\bret\b")

    def test_a_function_of_a_library(self):
        self.build()
        listing = self.annotate(self.hottest(self.profile("./app", "abcdefghijklmnopqrstuvwxyz")))
        self.assertRegex(listing, r"in /\S*libc\.so")

    def test_the_vdso_is_listed_and_generated_code_is_explained(self):
        self.build(program=VDSO)
        report = self.profile("./app")
        name = self.hottest(report, "[vdso]")
        namesakes = [zone for zone in report["zones"] if zone["name"] == name]
        listings = "".join(
            self.call(LAPSE, "annotate", "run.lapse", name, "--pick", pick + 1).stdout
            for pick in range(len(namesakes))
        )
        self.assertRegex(listings, r"in \[vdso\]\n(.+\n)+\nhottest")
        if platform.machine() == "x86_64":
            self.build(program=GENERATOR)
            self.profile("./app")
            refusal = self.refusal("annotate", "run.lapse", "(generated code)")
            self.assertIn("generated while the program ran", refusal)

    def test_a_binary_that_changed_or_is_gone(self):
        self.build("-g")
        self.profile("./app")
        (self.folder / "app").rename(self.folder / "old")
        self.assertRegex(self.refusal("annotate", "run.lapse", "work"), r"(?s)No such.*--binary")
        self.build("-g", program=PROGRAM.replace("33", "35"))
        listing = self.call(LAPSE, "annotate", "run.lapse", "work").stdout
        self.assertIn("has changed since the run", listing)
        self.assertNotRegex(listing, re.compile(ROW, re.M))
        self.call("strip", "app")
        self.assertIn("has changed since the run", self.refusal("annotate", "run.lapse", "work"))
        listing = self.call(LAPSE, "annotate", "run.lapse", "work", "--binary", "old").stdout
        self.assertIn(18, line_shares(listing))


class WithoutCode(Case):
    def listing_in_page(self, file):
        (self.folder / "out").write_text(f"events: Ir\nfl={self.folder / file}\nfn=f\n1 100\n")
        command = [LAPSE, "export", "out", "--format", "html", "-o", "-"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if "without the web view" in done.stderr:
            self.skipTest("lapse was built without the web view")
        (packed,) = re.findall(r'id="listing/[\d/]+">([^<]*)<', done.stdout)
        return json.loads(zlib.decompress(base64.b64decode(packed)))

    def test_a_page_holds_only_the_text_of_source_code(self):
        for name in ("key", "a.c"):
            (self.folder / name).write_text(f"text of {name}\n")
        (self.folder / "link.c").symlink_to("key")
        self.assertEqual(self.listing_in_page("a.c")["source"][0]["text"], "text of a.c")
        for name in ("key", "link.c"):
            listing = self.listing_in_page(name)
            self.assertEqual([(r["share"], r["text"]) for r in listing["source"]], [("100.0%", "")])
            self.assertIn("not named as source code", listing["notes"][-1])
        self.assertIn("text of key", self.call(LAPSE, "annotate", "out", "f").stdout)


if __name__ == "__main__":
    unittest.main()
