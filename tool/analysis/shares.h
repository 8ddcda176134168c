/* Division in proportion that loses nothing to rounding. */
#ifndef LAPSE_ANALYSIS_SHARES_H
#define LAPSE_ANALYSIS_SHARES_H

#include "os/compiler.h"

/* What is left to hand out, and the weight of those who have yet to take. */
struct shares {
    uint64_t amount;
    uint64_t weight;
};

static inline uint64_t take_share(struct shares *shares, uint64_t weight)
{
    uint64_t share = shares->amount;
    if (weight < shares->weight) {
        long double rounded = (long double)share * weight / shares->weight + 0.5L;
        share = rounded < (long double)share ? (uint64_t)rounded : share;
    }
    shares->amount -= share;
    shares->weight = ticks_since(shares->weight, weight);
    return share;
}

#endif
