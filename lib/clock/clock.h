/* Reads whichever clock a profile uses. */
#ifndef LAPSE_CLOCK_CLOCK_H
#define LAPSE_CLOCK_CLOCK_H

#include "clock/cycles.h"
#include "region/layout.h"

/* It points to no code of the library, whose copy may be unloaded. */
struct clock {
    enum clock_kind kind;
    uint64_t (*read_supplied)(void); /* NULL once its code has been unloaded */
    region_u64 last_supplied;        /* where it stands then */
    region_u64 *tick_ns;
    struct cycles_plan cycles;
};

#define CLOCK_CHOICES "counter, os, cpu, tick or cycles"

/* Finds a clock that users may choose, in any letter case. */
INTERNAL bool clock_find(const char *name, enum clock_kind *kind);
INTERNAL bool clock_counter_is_usable(void);
/* The wanted clock or what stands in for it. It makes the plan for `cycles` once, if need be. */
INTERNAL enum clock_kind clock_obtainable(struct clock *clock, enum clock_kind wanted,
                                          bool counter_is_usable);
/* The calling thread's time. `cycles` needs the thread's own state, and is read by cycles.h. */
INTERNAL uint64_t clock_read(const struct clock *clock);
/* The process's time, which for a per-thread clock is the OS's. */
INTERNAL struct region_moment clock_moment(const struct clock *clock);
/* The same from outside the process. Returns false if only the process can read its clock. */
INTERNAL bool clock_moment_from_outside(uint32_t kind, struct region_moment *moment);

static inline bool clock_is_unloaded(const struct clock *clock)
{
    return clock->kind == CLOCK_KIND_SUPPLIED && !load_relaxed(&clock->read_supplied);
}

#endif
