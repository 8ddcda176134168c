"""A wait for a thread's end is named so, however soon after that thread's start it is found."""

from counting import CC, Counted, built
from support import zones

JOINING = """
    #include <pthread.h>
    #include <unistd.h>
    void *nap(void *unused) { usleep(5000); return unused; }
    int main(void) {
        for (int i = 0; i < 50; i++) {
            pthread_t thread;
            pthread_create(&thread, NULL, nap, NULL);
            pthread_join(thread, NULL);
        }
    }
"""


class Joins(Counted):
    def test_a_join_is_no_wait_for_a_condition(self):
        self.call(CC, "-xc", "-", "-pthread", input=JOINING)
        for wrapper in [], [built("../deny_perf.c")]:
            with self.subTest(wrapper):
                self.count("./a.out", wrapper=wrapper)
                rows = set(zones(self.report("run.lapse", "--event", "wait")))
                self.assertIn("(waiting for a thread)", rows)
                self.assertNotIn("(waiting for a condition)", rows)
