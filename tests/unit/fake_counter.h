/* Takes the place of clock/counter.h, so that a test can drive the counter's fast path exactly. */
#ifndef LAPSE_CLOCK_COUNTER_H
#define LAPSE_CLOCK_COUNTER_H

#include <stdint.h>

#define COUNTER_EXISTS 1

extern uint64_t fake_counter;

static inline uint64_t counter_read(void)
{
    return fake_counter;
}

#endif
