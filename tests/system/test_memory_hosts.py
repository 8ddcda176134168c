"""`lapse run --memory`, where blocks are freed in unusual ways or by processes with other ids."""

import subprocess

from counting import CC, Counted
from support import BUILD, SOURCE, not_sanitized, warnings

KEEPING = """
    #include <stdlib.h>
    void *volatile kept;
    #define KEEP(name, block) void *name(void) { return kept = block; }
"""
DEEP_LIBRARY = """
    KEEP(leak_inside, malloc(300))
    KEEP(hand_out, calloc(1, 500))
    void *swap(void *block) { free(block); leak_inside(); return hand_out(); }
"""
DEEP_HOST = """
    #include <dlfcn.h>
    KEEP(hand_in, malloc(7000))
    int main(void) {
        void *(*swap)(void *) = dlsym(dlopen("./deep.so", RTLD_LAZY | RTLD_DEEPBIND), "swap");
        free(swap(hand_in()));
    }
"""
POOLS = """
    #include <tracy/TracyC.h>
    char arena[4096];
    #define TAKE(at, size, pool) TracyCAllocN(arena + (at), size, pool)
    int main(void) {
        TAKE(0, 50, "level");
        for (int frame = 0; frame < 3; frame++) {
            for (int i = 0; i < 10; i++)
                TAKE(frame * 1000 + i * 100, 100, "frame");
            TracyCMemoryDiscard("frame");
        }
        TAKE(3500, 8, "frame");
    }
"""
CONTAINED = """
    #include <pthread.h>
    KEEP(leak_first, malloc(1000))
    KEEP(leak_in_thread, malloc(20))
    void *work(void *unused) { return leak_in_thread(); }
    int main(void) {
        pthread_t thread;
        leak_first();
        pthread_create(&thread, NULL, work, NULL);
        return pthread_join(thread, NULL);
    }
"""


class MemoryHosts(Counted):
    def build(self, text, *flags):
        (self.folder / "source.c").write_text(KEEPING + text)
        self.call(CC, "-O0", "-w", "-D_GNU_SOURCE", "source.c", "-pthread", *flags)

    def selves(self, event):
        found = self.report("run.lapse", "--event", event)["zones"]
        return {zone["name"]: zone["self"] for zone in found if zone["self"]}

    def test_a_library_that_is_bound_deeply_allocates_and_frees_like_any_other(self):
        self.build(DEEP_LIBRARY, "-shared", "-fPIC", "-o", "deep.so")
        self.build(DEEP_HOST, "-ldl")
        self.count("./a.out", options=["--memory=all"])
        self.assertEqual(self.selves("leaked"), {"leak_inside": 300})
        self.assert_has(self.selves("allocated"), {"hand_in": 7000, "hand_out": 500})

    @not_sanitized
    def test_a_discarded_pool_loses_its_blocks_and_no_others(self):
        headers = f"-I{SOURCE}/include/lapse-tracy"
        self.build(POOLS, "-DTRACY_ENABLE", headers, BUILD / "lib/liblapse.a")
        for how in "--memory", "--memory=all":
            self.count("./a.out", options=[how])
            self.assertEqual(self.selves("leaked"), {"(pool level)": 50, "(pool frame)": 8})
            self.assert_has(self.selves("peak"), {"(pool level)": 50, "(pool frame)": 1000})

    def test_processes_that_all_call_themselves_1_keep_their_own_paths_and_leaks(self):
        as_root, unshare = ["unshare", "--map-root-user"], "unshare --pid --fork"
        if subprocess.run([*as_root, *unshare.split(), "true"], capture_output=True).returncode:
            self.skipTest("cannot make a PID namespace")
        self.build(CONTAINED)
        script = f"{unshare} ./a.out; {unshare} ./a.out"
        report = self.count("sh", "-c", script, options=["--memory=all"], wrapper=as_root)
        if "sampled-by-signal" in warnings(report):
            self.skipTest("the timer does not sample in another PID namespace")
        self.assert_has(self.selves("leaked"), {"leak_first": 2000, "leak_in_thread": 40})
