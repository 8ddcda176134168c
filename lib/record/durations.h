/* Counts how long single calls took. A histogram gets its rows as they are needed. */
#ifndef LAPSE_RECORD_DURATIONS_H
#define LAPSE_RECORD_DURATIONS_H

#include "record/recorder.h"
#include "region/histogram.h"

INTERNAL void durations_init(struct region_tally *tally);
INTERNAL void durations_count(struct recorder *recorder, struct region_tally *tally,
                              uint64_t ticks);
INTERNAL void durations_drop_pending(struct recorder *recorder);
INTERNAL void durations_clear(struct recorder *recorder, struct region_tally *tally);

/* The offset of the row that holds `bucket`, or 0 if it has none yet. */
static ALWAYS_INLINE uint32_t durations_row(const char *base, const struct region_tally *tally,
                                            uint32_t bucket)
{
    return ((const uint32_t *)(base + tally->octaves))[bucket / REGION_BUCKETS_PER_OCTAVE];
}

static ALWAYS_INLINE uint32_t durations_count_offset(uint32_t row, uint32_t bucket)
{
    return row + bucket % REGION_BUCKETS_PER_OCTAVE * (uint32_t)sizeof(region_u64);
}

static ALWAYS_INLINE void durations_add_one(char *base, uint32_t count_offset)
{
    region_u64 *count = (region_u64 *)(base + count_offset);
    store_release(count, *count + 1);
}

#endif
