/* A clock that the program moves. Only this file names lapse, so all build with Tracy too. */
#ifndef LAPSE_TESTS_TRACY_CLOCK_H
#define LAPSE_TESTS_TRACY_CLOCK_H

#include <stdint.h>

static uint64_t now_ns;

static void pass(uint64_t ns)
{
    now_ns += ns;
}

#if defined(LAPSE_H) && defined(TRACY_ENABLE)

static uint64_t read_now(void)
{
    return now_ns;
}

__attribute__((constructor, no_instrument_function)) static void use_own_clock(void)
{
    lapse_use_clock(read_now, 1000000000);
}

#endif
#endif
