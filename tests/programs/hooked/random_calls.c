/*
 * Makes seeded random calls, tail calls and longjmps, and prints the figures that the oracle gives.
 * Usage: random_calls SEED. It supplies the time, as the tick clock if LAPSE_TICKER is set.
 */
#include "../../unit/oracle.h"

#include <lapse.h>

#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HOOKED __attribute__((noinline))
#define UNHOOKED __attribute__((noinline, no_instrument_function))
#define INLINED inline __attribute__((always_inline))

enum { CATCHER = ORACLE_ZONES - 1, EVENTS = 40000 };

static struct oracle oracle;
static uint64_t own_time = 1;
static volatile uint64_t *now = &own_time;
static unsigned seed;
static int events_left = EVENTS;
static jmp_buf *handler;

UNHOOKED static uint64_t read_now(void)
{
    return *now;
}

UNHOOKED __attribute__((constructor)) static void choose_clock(void)
{
    if (getenv("LAPSE_TICKER"))
        now = mmap(NULL, sizeof *now, PROT_READ | PROT_WRITE, MAP_SHARED,
                   open(getenv("LAPSE_TICKER"), O_RDWR), 0);
    else if (!getenv("LAPSE_CLOCK"))
        lapse_use_clock(read_now, 1000000000);
}

UNHOOKED static void leave(int calls)
{
    while (calls-- > 0) {
        oracle.finished[oracle.stack[oracle.depth - 1].zone] = 0;
        oracle_leave(&oracle);
    }
}

static void f0(int chain), f1(int chain), f2(int chain), f3(int chain), f4(int chain),
    f5(int chain);
static void (*volatile functions[ORACLE_ZONES])(int chain) = {f0, f1, f2, f3, f4, f5};

/* `chain` counts this call and those that jumped to it. */
static INLINED void behave(int zone, int chain, void (*next)(int chain))
{
    oracle_enter(&oracle, zone);
    for (;;) {
        int choice = --events_left > 0 && oracle.depth < 12 ? rand_r(&seed) % 100 : 99;
        if (choice < 6) {
            *now += 100000;
            oracle_advance(&oracle, 100000, true);
        } else if (choice < 45) {
            functions[rand_r(&seed) % ORACLE_ZONES](1);
        } else if (choice < 55) {
            next(chain + 1);
            return;
        } else if (choice < 65) {
            functions[rand_r(&seed) % ORACLE_ZONES](chain + 1);
            return;
        } else if (choice < 70 && handler) {
            longjmp(*handler, 1);
        } else if (choice < 80) {
            leave(chain);
            return;
        } else {
            leave(chain);
            __asm__ volatile("");
            return;
        }
    }
}

#define FUNCTION(zone, next)                                                                       \
    HOOKED static void f##zone(int chain)                                                          \
    {                                                                                              \
        behave(zone, chain, next);                                                                 \
    }

FUNCTION(0, f1)
FUNCTION(1, f0)
FUNCTION(2, f3)
FUNCTION(3, f4)
FUNCTION(4, f5)

HOOKED static void f5(int chain)
{
    jmp_buf here;
    jmp_buf *outer = handler;
    oracle_enter(&oracle, CATCHER);
    int depth = oracle.depth;
    handler = &here;
    if (setjmp(here) != 0)
        leave(oracle.depth - depth);
    if (events_left > 0 && rand_r(&seed) % 2)
        functions[rand_r(&seed) % CATCHER](1);
    handler = outer;
    leave(chain);
}

UNHOOKED int main(int argc, char **argv)
{
    seed = (unsigned)strtol(argv[1], NULL, 10);
    while (events_left > 0)
        functions[rand_r(&seed) % ORACLE_ZONES](1);
    for (int caller = 0; caller <= ORACLE_ROOT; caller++) {
        for (int callee = 0; callee < ORACLE_ZONES; callee++) {
            struct figures edge = oracle.edges[caller][callee];
            printf("f%d f%d %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", caller, callee, edge.calls,
                   edge.self, edge.total);
        }
    }
    return 0;
}
