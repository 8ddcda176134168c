/* How evenly each zone's time is spread over the ranks of a parallel job. */
#ifndef LAPSE_ANALYSIS_RANKS_H
#define LAPSE_ANALYSIS_RANKS_H

#include "view/summary.h"

/* A rank's processes add up, and a rank without the zone counts as 0. */
struct spread {
    uint64_t min, max, sum;
    uint32_t slowest; /* the lowest such rank */
    uint32_t seen;    /* ranks that have the zone */
};

struct zone_spread {
    struct spread self, total;
};

struct ranks {
    uint32_t count;
    uint32_t missing;          /* below the highest */
    struct zone_spread *zones; /* one for each of the whole's; NULL with under two ranks */
};

/* Returns false if memory runs out. Free `zones` either way. */
bool ranks_build(struct ranks *ranks, const struct summary *whole);

static inline double spread_mean(const struct ranks *ranks, const struct spread *spread)
{
    return (double)spread->sum / ranks->count;
}

/* How much longer the slowest rank takes than the mean, as a part of the mean. */
static inline double spread_imbalance(const struct ranks *ranks, const struct spread *spread)
{
    return spread->sum ? (double)spread->max / spread_mean(ranks, spread) - 1 : 0;
}

#endif
