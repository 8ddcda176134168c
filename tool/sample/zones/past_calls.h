/*
 * Finds the innermost zone that a thread had open at a moment in the recent past. That call has
 * either ended since, and is in the thread's timeline, or is still on its stack of open zones.
 */
#ifndef LAPSE_ZONES_PAST_CALLS_H
#define LAPSE_ZONES_PAST_CALLS_H

#include "sample/zones/live_region.h"

struct innermost {
    uint32_t step;      /* its offset in the region; the root, or 0, if no zone was open */
    bool may_have_more; /* zones inside that one, of which nothing is known any more */
};

/* Set the first two, and leave the rest zero. */
struct past_calls {
    struct live_region region;
    const struct region_thread *thread;
    const struct region_timeline *ring; /* NULL until a call has ended */
    uint32_t newest_section;            /* of those among which it has been sought */
    /* The last search: where in the ring it began, and for how long its answer holds. */
    uint64_t position;
    uint64_t from_ticks, until_ticks;
    uint32_t step;
};

/* The time is the thread's own, and the timeline must have been on since then. */
struct innermost past_calls_at(struct past_calls *calls, uint64_t ticks);
/* Leaves out the calls that have ended since. */
struct innermost past_calls_still_open(const struct past_calls *calls, uint64_t ticks);

#endif
