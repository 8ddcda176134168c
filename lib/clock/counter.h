/* The `counter` clock: the CPU's constant-rate counter. */
#ifndef LAPSE_CLOCK_COUNTER_H
#define LAPSE_CLOCK_COUNTER_H

#include "os/compiler.h"

#if defined(__x86_64__) || defined(__i386__)

#define COUNTER_EXISTS true

static ALWAYS_INLINE uint64_t counter_read(void)
{
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)

#define COUNTER_EXISTS true

/* Like rdtsc, it has no barrier: one would cost more than the few cycles that it could move. */
static ALWAYS_INLINE uint64_t counter_read(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#elif defined(__arm__) && __ARM_ARCH >= 7

#define COUNTER_EXISTS true

/* CNTVCT. It is an undefined instruction unless os_trusts_counter holds. */
static ALWAYS_INLINE uint64_t counter_read(void)
{
    uint32_t low, high;
    __asm__ volatile("mrrc p15, 1, %0, %1, c14" : "=r"(low), "=r"(high));
    return (uint64_t)high << 32 | low;
}

#else

#define COUNTER_EXISTS false

static ALWAYS_INLINE uint64_t counter_read(void)
{
    return 0;
}

#endif
#endif
