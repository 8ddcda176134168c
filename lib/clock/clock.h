/* Reads whichever clock a profile uses. */
#ifndef LAPSE_CLOCK_CLOCK_H
#define LAPSE_CLOCK_CLOCK_H

#include "region/layout.h"

/* It points to no code of the library, whose copy may be unloaded. */
struct clock {
    enum clock_kind kind;
    uint64_t (*read_supplied)(void);
    region_u64 *tick_ns;
};

#define CLOCK_CHOICES "counter, os, cpu or tick"

/* Finds a clock that users may choose, in any letter case. */
INTERNAL bool clock_find(const char *name, enum clock_kind *kind);
INTERNAL bool clock_counter_is_usable(void);
/* The calling thread's time. */
INTERNAL uint64_t clock_read(const struct clock *clock);
/* The process's time, which for `cpu` is the OS's. */
INTERNAL struct region_moment clock_moment(const struct clock *clock);
/* The same from outside the process. Returns false if only the process can read its clock. */
INTERNAL bool clock_moment_from_outside(uint32_t kind, struct region_moment *moment);

#endif
