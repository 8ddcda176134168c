/* Takes the place of clock/cycles_registers.h: a PMU that the kernel manages and the test moves. */
#ifndef LAPSE_CLOCK_CYCLES_REGISTERS_H
#define LAPSE_CLOCK_CYCLES_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

#define EVENT_COUNTERS_EXIST true
#define PMU_LOCKED PMU_RDPMC_FORBIDDEN
#define CORE_COUNTER_BITS 0
#define core_counter_read() ((uintptr_t)0)
#define core_counter_start() 0u

uint64_t event_counter_read(uint32_t number);

static inline bool core_counter_is_open(void)
{
    return false;
}

#endif
