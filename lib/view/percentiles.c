#include "view/percentiles.h"

#include "region/histogram.h"

#include <stdlib.h>

static bool add_call_group(call_groups *groups, const struct profile_process *process,
                           struct call_group group, uint64_t ticks)
{
    group.ns = profile_ticks_to_ns(process, ticks);
    group.is_too_fine = process->facts.clock == CLOCK_KIND_TICK &&
                        ticks < larger_of(process->ticker.period_ns, TICK_PERIOD_NS) / 2;
    return ARRAY_APPEND(*groups, group);
}

static bool gather_tally(call_groups *groups, const struct profile_process *process,
                         const struct profile_thread *thread, const struct profile_tally *tally,
                         uint32_t zone)
{
    struct call_group group = {
        .zone = zone, .count = tally->instant_calls, .is_lost = tally->unbucketed_calls > 0};
    bool succeeded = group.count == 0 || add_call_group(groups, process, group, 0);
    if (tally->min_ticks > tally->max_ticks)
        return succeeded;
    group.count = 0;
    succeeded = succeeded && add_call_group(groups, process, group, tally->min_ticks) &&
                add_call_group(groups, process, group, tally->max_ticks);
    for (uint32_t i = 0; succeeded && i < tally->bucket_count; i++) {
        const struct profile_bucket *bucket = &thread->buckets.at[tally->first_bucket + i];
        uint64_t middle = histogram_middle(bucket->bucket);
        group.count = bucket->count;
        succeeded =
            add_call_group(groups, process, group,
                           larger_of(tally->min_ticks, smaller_of(middle, tally->max_ticks)));
    }
    return succeeded;
}

static int by_zone_and_duration(const void *left, const void *right)
{
    const struct call_group *a = left;
    const struct call_group *b = right;
    return a->zone != b->zone ? compare_numbers(a->zone, b->zone) : compare_numbers(a->ns, b->ns);
}

static uint64_t duration_of_group(const struct call_group *group)
{
    return group->is_too_fine ? NO_FIGURE : group->ns;
}

/* By nearest rank. The first and the last call are known exactly. */
static uint64_t percentile_of_groups(const struct call_group *groups, size_t count, uint64_t calls,
                                     uint64_t percent)
{
    uint64_t rank = calls / 100 * percent + (calls % 100 * percent + 99) / 100;
    size_t at = rank == calls ? count - 1 : 0;
    for (uint64_t seen = groups[0].count; rank > 1 && seen < rank && at < count - 1;)
        seen += groups[++at].count;
    return duration_of_group(&groups[at]);
}

static void describe_single_calls(struct single_calls *single, const struct call_group *groups,
                                  size_t count)
{
    uint64_t calls = 0;
    bool is_lost = false;
    for (size_t i = 0; i < count; i++) {
        calls += groups[i].count;
        is_lost |= groups[i].is_lost;
    }
    single->min = duration_of_group(&groups[0]);
    single->max = duration_of_group(&groups[count - 1]);
    if (calls == 0 || is_lost)
        return;
    single->p50 = percentile_of_groups(groups, count, calls, 50);
    single->p90 = percentile_of_groups(groups, count, calls, 90);
    single->p99 = percentile_of_groups(groups, count, calls, 99);
}

bool percentiles_gather(call_groups *groups, const struct summary *summary, uint32_t first_thread,
                        uint32_t thread_count)
{
    const struct profile *profile = summary->profile;
    bool succeeded = true;
    for (uint32_t i = first_thread; i < first_thread + thread_count; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        for (uint32_t at = 0; succeeded && at < thread->tallies.count; at++) {
            const struct profile_tally *tally = &thread->tallies.at[at];
            uint32_t zone = index_map_get(&summary->zones_by_id, tally->zone);
            succeeded =
                zone == NO_INDEX ||
                gather_tally(groups, &profile->processes.at[thread->process], thread, tally, zone);
        }
    }
    ARRAY_SORT(*groups, by_zone_and_duration);
    return succeeded;
}

bool percentiles_fill(struct summary *summary, uint32_t first_thread, uint32_t thread_count)
{
    call_groups groups = {NULL, 0, 0};
    bool succeeded = percentiles_gather(&groups, summary, first_thread, thread_count);
    for (uint32_t first = 0, end = 0; succeeded && first < groups.count; first = end) {
        while (end < groups.count && groups.at[end].zone == groups.at[first].zone)
            end++;
        describe_single_calls(&summary->zones.at[groups.at[first].zone].single, &groups.at[first],
                              end - first);
    }
    free(groups.at);
    return succeeded;
}
