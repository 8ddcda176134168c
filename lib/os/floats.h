/*
 * Keeps the library's arithmetic from raising the host's floating-point traps and flags. The
 * functions of <fenv.h> would need libm. Only x86 needs it: other CPUs seldom have the traps.
 */
#ifndef LAPSE_OS_FLOATS_H
#define LAPSE_OS_FLOATS_H

#include "os/compiler.h"

static inline void floats_restore(const uint32_t *state)
{
#ifdef __SSE2__
    __asm__ volatile("ldmxcsr %0" : : "m"(*state) : "memory");
#else
    (void)state;
#endif
}

/* Returns the host's state. */
static inline uint32_t floats_hold(void)
{
    static const uint32_t no_traps_and_round_to_nearest = 0x1f80;
    uint32_t state = 0;
#ifdef __SSE2__
    __asm__ volatile("stmxcsr %0" : "=m"(state));
#endif
    floats_restore(&no_traps_and_round_to_nearest);
    return state;
}

/* Until the end of the scope. */
#define HOLD_FLOATS()                                                                              \
    __attribute__((cleanup(floats_restore), unused)) const uint32_t host_floats = floats_hold()

#endif
