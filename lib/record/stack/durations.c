#include "record/stack/durations.h"

#include "record/hot_path.h"
#include "record/state/room.h"

static bool add_to_first_buckets(struct region_tally *tally, uint32_t bucket)
{
    region_u64 *first = &((struct region_live_tally *)tally)->first_buckets;
    bool has_room = tally->octaves == REGION_NO_OCTAVES &&
                    *first >> (FIRST_BUCKETS - 1) * FIRST_BUCKET_BITS == 0;
    if (has_room)
        store_release(first, *first << FIRST_BUCKET_BITS | bucket);
    return has_room;
}

static bool add_duration_row(struct recorder *recorder, struct region_tally *tally, uint32_t bucket)
{
    if (tally->octaves == REGION_NO_OCTAVES) {
        uint32_t octaves =
            recorder_allocate(recorder, REGION_OCTAVES * sizeof(uint32_t), ROOM_FOR_PATHS);
        if (octaves == 0)
            return false;
        store_release(&tally->octaves, octaves);
    }
    uint32_t row =
        recorder_allocate(recorder, REGION_BUCKETS_PER_OCTAVE * sizeof(uint64_t), ROOM_FOR_PATHS);
    store_release(
        (uint32_t *)(recorder->base + tally->octaves) + bucket / REGION_BUCKETS_PER_OCTAVE, row);
    return row != 0;
}

void durations_count(struct recorder *recorder, struct region_tally *tally, uint64_t ticks)
{
    uint32_t bucket = histogram_bucket(ticks);
    while (!count_duration(recorder, tally, ticks) && !add_to_first_buckets(tally, bucket)) {
        if (!add_duration_row(recorder, tally, bucket)) {
            add_alone(&tally->unbucketed_calls, 1);
            return;
        }
    }
}

void durations_drop_pending(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    store_relaxed(&thread->shared.pending_count, offset_in_region(recorder, &thread->no_count));
}

void durations_clear(struct recorder *recorder, struct region_tally *tally)
{
    const uint32_t *rows = (const uint32_t *)(recorder->base + tally->octaves);
    /* Many steps lead to one tally, and all but the first find it clear. */
    for (uint32_t octave = 0; tally->max_ticks != 0 && octave < REGION_OCTAVES; octave++)
        for (uint32_t i = 0; rows[octave] != 0 && i < REGION_BUCKETS_PER_OCTAVE; i++)
            store_relaxed((region_u64 *)(recorder->base + rows[octave]) + i, 0);
    store_relaxed(&((struct region_live_tally *)tally)->first_buckets, 0);
    store_relaxed(&tally->min_ticks, UINT64_MAX);
    store_relaxed(&tally->max_ticks, 0);
    store_relaxed(&tally->instant_calls, 0);
    store_relaxed(&tally->unbucketed_calls, 0);
    store_relaxed(&tally->unfinished_calls, 0);
    store_relaxed(&tally->max_reentries, 0);
}
