/* Derives a clock's rate, and how steady it is, from pairs of its time and the OS's. */
#ifndef LAPSE_PROFILE_RATE_H
#define LAPSE_PROFILE_RATE_H

#include "region/layout.h"

struct clock_rate {
    uint64_t ticks_per_second; /* 0 if the clock has not moved */
    uint32_t spread_ppm;       /* deviation over mean */
};

/* Puts the latest moment last, and changes the others. */
INTERNAL struct clock_rate rate_derive(struct region_moment *moments, size_t count,
                                       enum clock_kind clock);

#endif
