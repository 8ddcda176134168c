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

#else

#define COUNTER_EXISTS false

static ALWAYS_INLINE uint64_t counter_read(void)
{
    return 0;
}

#endif
#endif
