/* What the benchmark programs share: a stopwatch, and the floor that zones are compared with. */
#ifndef LAPSE_BENCH_TIMING_H
#define LAPSE_BENCH_TIMING_H

#include <stdint.h>
#include <time.h>

/* No work at all, so that nothing hides the cost of the reads; it only keeps the loop in place. */
#define NO_WORK() __asm__ volatile("" ::: "memory")

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static __attribute__((noinline, unused)) void two_counter_reads(long times)
{
    for (long i = 0; i < times; i++) {
        uint64_t start = __builtin_ia32_rdtsc();
        NO_WORK();
        uint64_t end = __builtin_ia32_rdtsc();
        __asm__ volatile("" : : "r"(start), "r"(end));
    }
}

static inline double ns_for_each(void (*loop)(long), long times)
{
    double start = now_ns();
    loop(times);
    return (now_ns() - start) / (double)times;
}

#endif
