/*
 * Times empty zones. Usage: zones scoped|siblings|begin|named|labelled|bare|stored|threads. Each
 * round prints the ns of the floor, of a zone, and of plain arithmetic just before or after,
 * whichever was slower. With threads, it prints one thread alone and the slower of two at once, for
 * arithmetic and for zones.
 */
#include "timing.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#define SCOPED_ZONE() ZoneScopedN("empty")
#else
#include "bare_zone.h"
#include <lapse.h>
#define SCOPED_ZONE() LAPSE_ZONE("empty")
#endif

enum { ROUNDS = 21, TIMES = 100000, TIMES_ON_A_THREAD = 1000000 };

static __attribute__((noinline)) void scoped_zones(long times)
{
    for (long i = 0; i < times; i++) {
        SCOPED_ZONE();
        NO_WORK();
    }
}

#ifndef TRACY_ENABLE
static __attribute__((noinline)) void sibling_zones(long times)
{
    for (long i = 0; i < times; i += 2) {
        {
            LAPSE_ZONE("one");
            NO_WORK();
        }
        LAPSE_ZONE("another");
        NO_WORK();
    }
}

static __attribute__((noinline)) void begun_zones(long times)
{
    for (long i = 0; i < times; i++) {
        LAPSE_BEGIN("empty");
        NO_WORK();
        LAPSE_END();
    }
}

static __attribute__((noinline)) void bare_zones(long times)
{
    static char site;
    for (long i = 0; i < times; i++) {
        bare_enter(&site);
        NO_WORK();
        bare_leave();
    }
}

static __attribute__((noinline)) void named_zones(long times)
{
    for (long i = 0; i < times; i++) {
        LAPSE_BEGIN_NAMED("GET /index.html", 15);
        NO_WORK();
        LAPSE_END();
    }
}

static __attribute__((noinline)) void labelled_zones(long times)
{
    for (long i = 0; i < times; i++) {
        LAPSE_ZONE("empty");
        LAPSE_TEXT("GET /index.html?user=12345678901", 32);
        NO_WORK();
    }
}
#endif

/* No zone: what any profiler must add to the floor. */
static __attribute__((noinline)) void stored_reads(long times)
{
    static volatile uint64_t stored;
    for (long i = 0; i < 2 * times; i++)
        stored = __builtin_ia32_rdtsc();
    (void)stored;
}

/* It touches no memory, so it slows only when something else runs on the same physical core. */
static __attribute__((noinline)) void arithmetic(long times)
{
    long sums[4] = {0, 0, 0, 0};
    for (long i = 0; i < times; i++)
        __asm__ volatile(".rept 32; inc %0; inc %1; inc %2; inc %3; .endr"
                         : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3]));
}

struct job {
    void (*loop)(long);
    double ns;
};

static void *run_job(void *argument)
{
    struct job *job = (struct job *)argument;
    job->loop(TIMES);
    job->ns = ns_for_each(job->loop, TIMES_ON_A_THREAD);
    return NULL;
}

static void print_alone_and_together(void (*loop)(long))
{
    struct job alone = {loop, 0};
    struct job first = alone;
    struct job second = alone;
    pthread_t thread;
    run_job(&alone);
    pthread_create(&thread, NULL, run_job, &second);
    run_job(&first);
    pthread_join(thread, NULL);
    printf("%f %f ", alone.ns, first.ns > second.ns ? first.ns : second.ns);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "scoped";
    void (*loop)(long) = strcmp(kind, "stored") == 0 ? stored_reads : scoped_zones;
#ifndef TRACY_ENABLE
    if (strcmp(kind, "siblings") == 0)
        loop = sibling_zones;
    else if (strcmp(kind, "begin") == 0)
        loop = begun_zones;
    else if (strcmp(kind, "named") == 0)
        loop = named_zones;
    else if (strcmp(kind, "labelled") == 0)
        loop = labelled_zones;
    else if (strcmp(kind, "bare") == 0)
        loop = bare_zones;
#endif
    loop(TIMES);
    for (int round = 0; round < ROUNDS; round++) {
        if (strcmp(kind, "threads") == 0) {
            print_alone_and_together(arithmetic);
            print_alone_and_together(loop);
        } else {
            printf("%f ", ns_for_each(two_counter_reads, TIMES));
            double before = ns_for_each(arithmetic, TIMES / 10);
            double zone = ns_for_each(loop, TIMES);
            double after = ns_for_each(arithmetic, TIMES / 10);
            printf("%f %f", zone, before > after ? before : after);
        }
        putchar('\n');
    }
    return 0;
}
