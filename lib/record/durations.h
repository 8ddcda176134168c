/* Counts how long single calls took. A histogram gets its rows as they are needed. */
#ifndef LAPSE_RECORD_DURATIONS_H
#define LAPSE_RECORD_DURATIONS_H

#include "record/recorder.h"
#include "region/histogram.h"

INTERNAL void durations_init(struct region_tally *tally);
INTERNAL void durations_count(struct recorder *recorder, struct region_tally *tally, uint64_t ticks);
INTERNAL void durations_clear(struct recorder *recorder, struct region_tally *tally);

/* The offset of the row that holds `bucket`, or 0 if it has none yet. */
static ALWAYS_INLINE uint32_t durations_row(const struct recorder *recorder,
                                            const struct region_tally *tally, uint32_t bucket)
{
    return ((const uint32_t *)(recorder->base + tally->octaves))[bucket / REGION_BUCKETS_PER_OCTAVE];
}

static ALWAYS_INLINE void durations_widen(struct region_tally *tally, uint64_t ticks)
{
    if (UNLIKELY(ticks < tally->min_ticks))
        store_relaxed(&tally->min_ticks, ticks);
    if (UNLIKELY(ticks > tally->max_ticks))
        store_relaxed(&tally->max_ticks, ticks);
}

static ALWAYS_INLINE void durations_count_in_row(const struct recorder *recorder, uint32_t row,
                                                 uint32_t bucket)
{
    region_u64 *count = (region_u64 *)(recorder->base + row) + bucket % REGION_BUCKETS_PER_OCTAVE;
    store_release(count, *count + 1);
}

#endif
