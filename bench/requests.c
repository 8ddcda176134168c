/*
 * A server to trace. Usage: requests CALLS [CALLS_IN_A_SECOND]. Each request has its id as a label
 * and ten calls of uneven length, and the one in the middle is slow. It prints the calls that it
 * made in a second.
 */
#include "timing.h"

#include <lapse.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALLS_IN_A_REQUEST = 10, REQUESTS_IN_A_BATCH = 1000, SLOW_NS = 20000000 };

static void work(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    for (uint64_t left = state >> 58; left > 0; left--)
        NO_WORK();
}

static void wait_until(double ns)
{
    while (now_ns() < ns)
        continue;
}

static void look_up(int is_slow)
{
    LAPSE_ZONE("look up");
    for (int i = 0; i < 2; i++) {
        LAPSE_ZONE("read row");
        work();
    }
    if (is_slow)
        wait_until(now_ns() + SLOW_NS);
}

static void serve(long id, int is_slow)
{
    LAPSE_ZONE("request");
    LAPSE_VALUE(id);
    {
        LAPSE_ZONE("parse");
        work();
    }
    look_up(is_slow);
    look_up(0);
    LAPSE_ZONE("reply");
    work();
    LAPSE_ZONE("send");
    work();
}

int main(int argc, char **argv)
{
    long requests = (argc > 1 ? atol(argv[1]) : 1000000) / CALLS_IN_A_REQUEST;
    double ns_for_a_request = argc > 2 ? CALLS_IN_A_REQUEST * 1e9 / atof(argv[2]) : 0;
    double start = now_ns();
    for (long id = 0; id < requests; id++) {
        serve(id, id == requests / 2);
        if (id % REQUESTS_IN_A_BATCH != 0)
            continue;
        char text[32];
        LAPSE_MESSAGE(text, (size_t)snprintf(text, sizeof text, "batch from %ld", id));
        LAPSE_COUNTER("served", (double)id);
        wait_until(start + (double)id * ns_for_a_request);
    }
    printf("%f\n", (double)requests * CALLS_IN_A_REQUEST * 1e9 / (now_ns() - start));
    return 0;
}
