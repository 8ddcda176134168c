#include "record/durations.h"

void durations_init(struct region_tally *tally)
{
    tally->min_ticks = UINT64_MAX;
    tally->octaves = REGION_NO_OCTAVES;
}

static uint32_t add_duration_row(struct recorder *recorder, struct region_tally *tally,
                                 uint32_t bucket)
{
    if (tally->octaves == REGION_NO_OCTAVES) {
        uint32_t octaves =
            recorder_allocate(recorder, REGION_OCTAVES * sizeof(uint32_t), ROOM_FOR_PATHS);
        if (octaves == 0)
            return 0;
        store_release(&tally->octaves, octaves);
    }
    uint32_t row =
        recorder_allocate(recorder, REGION_BUCKETS_PER_OCTAVE * sizeof(uint64_t), ROOM_FOR_PATHS);
    store_release(
        (uint32_t *)(recorder->base + tally->octaves) + bucket / REGION_BUCKETS_PER_OCTAVE, row);
    return row;
}

void durations_count(struct recorder *recorder, struct region_tally *tally, uint64_t ticks)
{
    if (ticks == 0) {
        add_alone(&tally->instant_calls, 1);
        return;
    }
    uint32_t bucket = histogram_bucket(ticks);
    uint32_t row = durations_row(recorder->base, tally, bucket);
    store_relaxed(&tally->min_ticks, smaller_of(tally->min_ticks, ticks));
    store_relaxed(&tally->max_ticks, larger_of(tally->max_ticks, ticks));
    row = row ? row : add_duration_row(recorder, tally, bucket);
    if (row != 0)
        durations_add_one(recorder->base, durations_count_offset(row, bucket));
    else
        add_alone(&tally->unbucketed_calls, 1);
}

void durations_drop_pending(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    store_relaxed(&thread->shared.pending_count,
                  (uint32_t)((char *)&thread->no_count - recorder->base));
}

void durations_clear(struct recorder *recorder, struct region_tally *tally)
{
    for (uint32_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket += REGION_BUCKETS_PER_OCTAVE) {
        uint32_t row = durations_row(recorder->base, tally, bucket);
        for (uint32_t i = 0; row != 0 && i < REGION_BUCKETS_PER_OCTAVE; i++)
            store_relaxed((region_u64 *)(recorder->base + row) + i, 0);
    }
    store_relaxed(&tally->min_ticks, UINT64_MAX);
    store_relaxed(&tally->max_ticks, 0);
    store_relaxed(&tally->instant_calls, 0);
    store_relaxed(&tally->unbucketed_calls, 0);
    store_relaxed(&tally->unfinished_calls, 0);
    store_relaxed(&tally->max_reentries, 0);
}
