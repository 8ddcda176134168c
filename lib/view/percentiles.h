/* Turns the threads' histograms into each zone's min, max and percentiles. */
#ifndef LAPSE_VIEW_PERCENTILES_H
#define LAPSE_VIEW_PERCENTILES_H

#include "view/summary.h"

/* A zone's calls that took about as long. Processes differ in rate, so buckets do not line up. */
struct call_group {
    uint64_t ns;
    uint64_t count; /* 0 for a group that only marks an extreme */
    uint32_t zone;
    bool is_too_fine; /* shorter than a tick of the `tick` clock */
    bool is_lost;     /* the histogram had no room for these calls */
};

typedef ARRAY_OF(struct call_group) call_groups;

/* Both return false if memory runs out. The groups come by zone, and then the shortest first. */
INTERNAL bool percentiles_gather(call_groups *groups, const struct summary *summary,
                                 uint32_t first_thread, uint32_t thread_count);
INTERNAL bool percentiles_fill(struct summary *summary, uint32_t first_thread,
                               uint32_t thread_count);

#endif
