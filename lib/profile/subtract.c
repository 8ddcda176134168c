/* Threads, steps and tallies are only ever added, so the two readings agree on their indexes. */
#include "profile/subtract.h"

#include "region/histogram.h"

static void subtract_tally(struct profile_thread *later, const struct profile_thread *earlier,
                           uint32_t index)
{
    struct profile_tally *tally = &later->tallies.at[index];
    const struct profile_tally *old = &earlier->tallies.at[index];
    uint64_t shortest = UINT64_MAX;
    uint64_t longest = 0;
    for (uint32_t i = 0, at = 0; i < tally->bucket_count; i++) {
        struct profile_bucket *bucket = &later->buckets.at[tally->first_bucket + i];
        while (at < old->bucket_count &&
               earlier->buckets.at[old->first_bucket + at].bucket < bucket->bucket)
            at++;
        if (at < old->bucket_count &&
            earlier->buckets.at[old->first_bucket + at].bucket == bucket->bucket)
            bucket->count =
                ticks_since(bucket->count, earlier->buckets.at[old->first_bucket + at].count);
        if (bucket->count > 0) {
            longest = larger_of(tally->min_ticks,
                                smaller_of(histogram_middle(bucket->bucket), tally->max_ticks));
            shortest = smaller_of(shortest, longest);
        }
    }
    /* An extreme from before the stretch gives way to the nearest bucket's middle. */
    tally->min_ticks = tally->min_ticks < old->min_ticks ? tally->min_ticks : shortest;
    tally->max_ticks = tally->max_ticks > old->max_ticks ? tally->max_ticks : longest;
    tally->instant_calls = ticks_since(tally->instant_calls, old->instant_calls);
    tally->unbucketed_calls = ticks_since(tally->unbucketed_calls, old->unbucketed_calls);
}

static void subtract_thread(struct profile_thread *later, const struct profile_thread *earlier)
{
    for (uint32_t i = 0; i < later->step_table.count && i < earlier->step_table.count; i++)
        later->step_table.at[i] = ticks_since(later->step_table.at[i], earlier->step_table.at[i]);
    for (uint32_t i = 0; i < later->tallies.count && i < earlier->tallies.count; i++)
        subtract_tally(later, earlier, i);
    later->left_out_ticks = ticks_since(later->left_out_ticks, earlier->left_out_ticks);
    profile_mark_used_steps(later);
}

static void subtract_frames(struct history *history, const struct history *earlier)
{
    history->count = ticks_since(history->count, earlier->count);
    while (history->frames.count > history->count)
        history_drop_oldest(history);
}

/* A NaN, for an extreme that is not known yet, gives way to any value. */
static void widen_by_frames(struct profile_counter *counter, const struct history *history)
{
    struct frame_entry entry;
    for (uint32_t i = 0; i < history->frames.count; i++) {
        for (struct frame_decoder decoder = frame_entries(&history->frames.at[i]);
             decode_entry(&decoder, &entry);) {
            if (entry.is_counter && entry.record == counter->offset) {
                counter->values.min =
                    counter->values.min < entry.values.min ? counter->values.min : entry.values.min;
                counter->values.max =
                    counter->values.max > entry.values.max ? counter->values.max : entry.values.max;
            }
        }
    }
}

/* An extreme from before the stretch says nothing about it, but its frames do if all are kept. */
static void subtract_counters(struct profile_process *later, const struct profile_process *earlier)
{
    for (uint32_t i = 0; i < later->counters.count; i++) {
        struct counter_values *values = &later->counters.at[i].values;
        for (uint32_t at = 0; at < earlier->counters.count; at++) {
            const struct profile_counter *old = &earlier->counters.at[at];
            if (old->offset != later->counters.at[i].offset)
                continue;
            values->min = values->min < old->values.min ? values->min : __builtin_nan("");
            values->max = values->max > old->values.max ? values->max : __builtin_nan("");
        }
        if (later->history.frames.count == later->history.count)
            widen_by_frames(&later->counters.at[i], &later->history);
        /* The last value may be from a frame that has not ended. */
        values->min = values->last < values->min ? values->last : values->min;
        values->max = values->last > values->max ? values->last : values->max;
    }
}

static void subtract_warnings(struct profile_process *later, const struct profile_process *earlier)
{
    for (uint32_t at = 0; at < earlier->warnings.count; at++) {
        const struct profile_warning *old = &earlier->warnings.at[at];
        for (uint32_t i = 0; i < later->warnings.count; i++)
            if (later->warnings.at[i].offset == old->offset &&
                later->warnings.at[i].code == old->code)
                later->warnings.at[i].count = ticks_since(later->warnings.at[i].count, old->count);
    }
}

static void subtract_frame_sets(struct profile_process *later,
                                const struct profile_process *earlier)
{
    for (uint32_t i = 0; i < later->frame_sets.count && i < earlier->frame_sets.count; i++) {
        struct profile_frame_set *set = &later->frame_sets.at[i];
        const struct profile_frame_set *old = &earlier->frame_sets.at[i];
        subtract_frames(&set->history, &old->history);
        set->count = ticks_since(set->count, old->count);
        set->total_ticks = ticks_since(set->total_ticks, old->total_ticks);
        if (set->longest_ticks == old->longest_ticks)
            set->longest_ticks =
                set->history.frames.count == 0
                    ? 0
                    : history_frame_ago(&set->history, history_slowest(&set->history))->ticks;
    }
}

static void subtract_messages(struct profile_thread *later, uint64_t start_ticks)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < later->messages.count; i++)
        if (later->messages.at[i].ticks > start_ticks)
            later->messages.at[kept++] = later->messages.at[i];
    later->messages.count = kept;
}

void profile_subtract(struct profile *later, const struct profile *earlier)
{
    struct profile_process *process = &later->processes.at[0];
    const struct profile_process *old = &earlier->processes.at[0];
    if (process->history.clears != old->history.clears)
        return;
    process->elapsed_ticks = ticks_since(process->elapsed_ticks, old->elapsed_ticks);
    for (uint32_t i = 0; i < later->threads.count && i < earlier->threads.count; i++) {
        subtract_thread(&later->threads.at[i], &earlier->threads.at[i]);
        subtract_messages(&later->threads.at[i], earlier->threads.at[i].end_ticks);
    }
    subtract_frame_sets(process, old);
    process->counter_changes.count = 0;
    subtract_frames(&process->history, &old->history);
    subtract_counters(process, old);
    subtract_warnings(process, old);
    profile_drop_timelines(process);
}
