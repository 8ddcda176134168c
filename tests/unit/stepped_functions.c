#include "stepped_functions.h"

#define NOT_INLINED __attribute__((noinline))

static void ping(volatile uint64_t *entered, int jumps);

static NOT_INLINED void pong(volatile uint64_t *entered, int jumps)
{
    ++*entered;
    ping(entered, jumps);
}

static NOT_INLINED void ping(volatile uint64_t *entered, int jumps)
{
    ++*entered;
    if (jumps > 0)
        pong(entered, jumps - 1);
}

static NOT_INLINED void recurse(volatile uint64_t *entered, int depth)
{
    ++*entered;
    if (depth > 0)
        recurse(entered, depth - 1);
    __asm__ volatile(""); /* so that it is no tail call */
}

void call_hooked_functions(volatile uint64_t *entered)
{
    ++*entered;
    recurse(entered, 1);
    ping(entered, 2);
}
