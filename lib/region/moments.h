/* Pairs of a clock's time and the OS's, from which the clock's rate is derived. */
#ifndef LAPSE_REGION_MOMENTS_H
#define LAPSE_REGION_MOMENTS_H

#include "region/layout.h"

enum { MOST_MOMENTS = REGION_MOMENTS + 2 };

/* Returns false if there is none, or the writer is replacing it. */
static inline bool moment_read(const struct region_moment *record, struct region_moment *moment)
{
    moment->os_ns = load_acquire(&record->os_ns);
    moment->ticks = load_acquire(&record->ticks);
    return moment->os_ns != 0 && moment->os_ns == load_acquire(&record->os_ns);
}

static inline double ticks_in_ns_between(struct region_moment from, struct region_moment to)
{
    return (double)ticks_since(to.ticks, from.ticks) / (double)(to.os_ns - from.os_ns);
}

/* By OS time. */
INTERNAL void moments_sort(struct region_moment *moments, size_t count);
/*
 * While the machine is suspended, the OS's time stands still, and the CPU's counter runs on or
 * starts again from zero. This cuts such stretches out of sorted moments, by moving the earlier
 * ones forward.
 */
INTERNAL void moments_cut_suspends(struct region_moment *moments, size_t count);

#endif
