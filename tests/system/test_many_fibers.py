"""Programs with more named fibers than have a record each."""

import os

from support import BUILD, LAPSE, SOURCE, Case, not_sanitized

SUSPENDING = """
    #include <tracy/TracyC.h>
    int main(int count, char **arguments) {
        static char names[20000][8];
        for (int i = 0; i < atoi(arguments[1]); i++) {
            sprintf(names[i], "f%d", i);
            TracyCFiberEnter(names[i]);
            TracyCZoneN(zone, "work", 1);
            if (count == 2)
                TracyCZoneEnd(zone);
            TracyCFiberLeave;
        }
    }
"""


class ManyFibers(Case):
    def build(self, *flags):
        self.call(
            os.environ["CC"],
            *"-w -include stdio.h -include stdlib.h -DTRACY_ENABLE -DTRACY_FIBERS".split(),
            *[f"-I{SOURCE}/include/lapse-tracy", *flags, "-xc", "-", "-xnone"],
            BUILD / "lib/liblapse.a",
            input=SUSPENDING,
        )

    @not_sanitized
    def test_a_full_profile_counts_no_fiber_as_a_thread(self):
        self.build()
        ran = self.call(LAPSE, "run", "--", "./a.out", 20000, LAPSE_MEMORY="1M")
        self.assertRegex(ran.stderr, r" 1 thread +[\d,]+ fibers")
        self.assertRegex(ran.stderr, r"raise LAPSE_MEMORY. \[switch-dropped")

    @not_sanitized
    def test_the_open_zones_of_suspended_fibers_are_no_leak(self):
        self.build("-fsanitize=leak")
        self.assertEqual(self.call("./a.out", 300, "and leave them open").stderr, "")
