/* Buckets for the durations of single calls: 16 to each doubling, so a middle is within 3.2%. */
#ifndef LAPSE_REGION_HISTOGRAM_H
#define LAPSE_REGION_HISTOGRAM_H

#include "region/layout.h"

static ALWAYS_INLINE uint32_t histogram_bucket(uint64_t ticks)
{
    uint32_t shift = (uint32_t)(__builtin_clzll(ticks | 16) ^ 63) - 4;
    return shift * REGION_BUCKETS_PER_OCTAVE + (uint32_t)(ticks >> shift);
}

enum { HISTOGRAM_BUCKETS = 61 * REGION_BUCKETS_PER_OCTAVE };

static inline uint64_t histogram_middle(uint32_t bucket)
{
    if (bucket < 2 * REGION_BUCKETS_PER_OCTAVE)
        return bucket;
    uint32_t shift = bucket / REGION_BUCKETS_PER_OCTAVE - 1;
    uint64_t lowest = (uint64_t)(bucket - shift * REGION_BUCKETS_PER_OCTAVE) << shift;
    return lowest + ((uint64_t)1 << (shift - 1));
}

#endif
