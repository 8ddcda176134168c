"""Compiles and runs the examples of the README and of docs/, against an installed lapse."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import BUILD, SOURCE, Case, calls

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
# Blocks that other checks run, or that need a device.
ELSEWHERE = re.compile(r"scripts/|cmake -S|cpack|PREFIX|adb ")
OF_PLAIN_PROGRAMS = {"sampling.md"}
# What the pages that teach tell their reader to expect.
FINDINGS = {
    "tutorial.md": [
        r"28,781,564 +from paint_landscape",
        r"landscape.c:11 +return 0.85",
        r"28,781,564 → 24,000 .* faster +sin",
    ],
    "recipes.md": [
        r"20,000 .* sign\n",
        r'request  "GET /shop/item/4711"',
        r"held in read_from_disk ← reload_prices",
        r"at the end:\n.* start_session",
        r"deadlocked: it waits in place_order",
        r'request  "GET /shop/item/1234"',
    ],
}
# What an example is about does not have to be there, and a server is stopped once it is up.
SHELL = r"""
set -eu -o pipefail
lapse() {
    if [ "$1" != serve ]; then
        command lapse "${@/#4182/${running:-}}"
        return
    fi
    exec 3< <(exec lapse "${@/4182/$running}")
    local address=
    read -r address <&3 || true
    kill $!
    wait $! || true
    [[ $address == http://* ]]
}
flamegraph.pl() { perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl "$@"; }
mpirun() { mpirun.mpich -launcher fork -hosts 127.0.0.1 "$@"; }
"""
# For a name in each C example: what the example takes for granted, and the calls that it makes.
AROUND_C = {
    "decode": ("EXAMPLE\nint main(void) { decode(0, 1); }", {"decode": 1, "inflate": 1}),
    "handle_request": (
        '#include <string.h>\nEXAMPLE\nint main(void) { handle_request("/"); }',
        {"request": 1},
    ),
    "pool_take": (
        """struct particle { int x; } one, pool;
        void *pool_take(void *from) { LAPSE_ZONE("take"); return &one; }
        void pool_give_back(void *to, void *block) {}
        int main(void) {
            EXAMPLE
        }""",
        {"take": 1},
    ),
    "lapse_configure": ('int main(void) { if (0) {\nEXAMPLE\n} LAPSE_ZONE("z"); }', {"z": 1}),
    "setjmp": (
        """#include <setjmp.h>
        jmp_buf landing;
        void parse(void) { LAPSE_BEGIN("parse"); longjmp(landing, 1); }
        int main(void) {
            EXAMPLE
        }""",
        {"request": 1, "parse": 1},
    ),
    "swapcontext": (
        """#include <ucontext.h>
        struct { lapse_fiber *fiber; ucontext_t context; } one, *task = &one;
        ucontext_t scheduler;
        char stack[1 << 16];
        void run(void) { LAPSE_ZONE("run"); }
        int main(void) {
            getcontext(&one.context);
            one.context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
            one.context.uc_link = &scheduler;
            makecontext(&one.context, run, 0);
            EXAMPLE
        }""",
        {"run": 1},
    ),
    "lapse_jit_register": (
        """#include <lapse_jit.h>
        #include <sys/mman.h>
        unsigned char *translate(unsigned char *at, int pc) { *at = 0x90; return at + 1; }
        unsigned char *emit_return(unsigned char *at) { *at = 0xc3; return at + 1; }
        int main(void) {
            int guest_pc = 4, all = PROT_READ | PROT_WRITE | PROT_EXEC;
            unsigned char *at = mmap(0, 4096, all, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            unsigned char *end = at + 4096;
            EXAMPLE
            ((void (*)(void))start)();
        }""",
        {"block 0x4": 1},
    ),
    "lapse_view_open": (
        """#include <lapse_view.h>
        void draw_text(const char *text) { puts(text); }
        void draw_row(int indent, const char *name, const char *cell, double heat) {
            LAPSE_ZONE("row");
        }
        int main(void) {
            LAPSE_FRAME();
            { LAPSE_ZONE("work"); }
            EXAMPLE
        }""",
        {"work": 1, "row": 1},
    ),
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Case):
    @classmethod
    def setUpClass(cls):
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.home / ".local"
        install = ["cmake", "--install", BUILD, "--prefix", cls.prefix]
        subprocess.run(install, check=True, capture_output=True)

    def shell(self, script):
        path = f"{self.prefix}/bin:{os.environ['PATH']}"
        alone = ["unshare", "--map-root-user", "--net"]
        if subprocess.run(alone + ["true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a network namespace")
        script = f"{SHELL}ip link set lo up\n{script}"
        done = self.call(*alone, "bash", "-c", script, HOME=self.home, PATH=path, UCX_TLS="self,sm")
        return done.stdout + done.stderr

    def test_each_pages_commands_run_in_their_order(self):
        shutil.copy(SOURCE / "tests" / "manual" / "app.c", self.folder)
        (self.folder / "Makefile").write_text("app: app.c\n")
        self.shell(
            """git init -q -b main && git add . && git -c user.name=- -c user.email=- commit -qm -
            lapse cc gcc -O1 app.c -o app
            for name in game solver; do cp app $name; done
            gcc -O1 -DLAPSE_ENABLED=0 -I ~/.local/include app.c -o server
            ln -s ~/.local/share/doc/lapse/examples
            mkdir host1 host2
            for name in {app,before,after,board,host1/a,host2/a}.lapse; do
                lapse run -o $name -- ./app
            done"""
        )
        start = f"mkfifo never; {BUILD}/tests/frames_static obeys os <>never >ready & running=$!\n"
        start += "trap 'kill $running' EXIT; until [ -s ready ]; do sleep 0.01; done\n"
        for page in PAGES:
            script = "".join(block for block in blocks(page, "sh") if not ELSEWHERE.search(block))
            # On a busy machine, a program may really be slower than itself.
            script = re.sub(r"(lapse diff .*--fail-above.*)", r"\1 || [ $? = 1 ]", script)
            with self.subTest(page.name), tempfile.TemporaryDirectory() as copy:
                shutil.copytree(self.folder, copy, symlinks=True, dirs_exist_ok=True)
                if page.name in OF_PLAIN_PROGRAMS:
                    shutil.copy(self.folder / "server", f"{copy}/app")
                output = self.shell(f"cd {copy}\n{start}{script}")
                for finding in FINDINGS.get(page.name, []):
                    self.assertRegex(output, finding)

    def test_each_c_example_compiles_and_records_its_zones(self):
        examples = [block for page in PAGES for block in blocks(page, "c")]
        self.assertEqual(len(examples), len(AROUND_C))
        for example in examples:
            (name,) = [name for name in AROUND_C if f"{name}(" in example]
            around, expected = AROUND_C[name]
            with self.subTest(name):
                source = "#include <lapse.h>\n" + around.replace("EXAMPLE", example)
                (self.folder / "example.c").write_text(source)
                library = ["-I", self.prefix / "include", self.prefix / "lib" / "liblapse.a"]
                self.call("gcc", "-Wall", "-Werror", "example.c", *library)
                self.assertEqual(calls(self.profile("./a.out")), expected)

    def test_the_tutorial_shows_the_patch_that_it_applies(self):
        patch = (SOURCE / "examples/thumbnails/faster.patch").read_text()
        self.assertEqual(blocks(SOURCE / "docs/tutorial.md", "diff"), [patch])

    def test_each_link_leads_somewhere_and_the_readme_lists_each_page(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
        listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.MULTILINE)
        self.assertEqual(sorted(listed), [page.name for page in PAGES[1:]])
