#include "analysis/ranks.h"

#include <stdlib.h>

struct ranked_process {
    uint32_t rank;
    uint32_t process;
};

/* The figures of the rank that is being added up. */
struct rank_sums {
    struct figures *zones;
    ARRAY_OF(uint32_t) touched;
};

static int lowest_rank_first(const void *left, const void *right)
{
    return compare_numbers(((const struct ranked_process *)left)->rank,
                           ((const struct ranked_process *)right)->rank);
}

static bool add_process(struct rank_sums *sums, const struct summary *whole, uint32_t index)
{
    const struct profile_process *process = &whole->profile->processes.at[index];
    struct summary part;
    bool succeeded =
        summary_build_part(&part, whole->profile, process->first_thread, process->thread_count, 0);
    for (uint32_t i = 1; succeeded && i < part.zones.count; i++) {
        const struct figures *gain = &part.zones.at[i].figures;
        uint32_t zone = index_map_get(&whole->zones_by_id, part.zones.at[i].id);
        if (sums->zones[zone].calls++ == 0)
            succeeded = ARRAY_APPEND(sums->touched, zone);
        measure_combine(&whole->measure, &sums->zones[zone].self, gain->self);
        measure_combine(&whole->measure, &sums->zones[zone].total, gain->total);
    }
    summary_free(&part);
    return succeeded;
}

static void add_to_spread(struct spread *spread, uint64_t figure, uint32_t rank)
{
    if (spread->seen == 0 || figure > spread->max)
        spread->slowest = rank;
    spread->min = spread->seen++ == 0 ? figure : smaller_of(spread->min, figure);
    spread->max = larger_of(spread->max, figure);
    spread->sum += figure;
}

static void finish_rank(struct ranks *ranks, struct rank_sums *sums, uint32_t rank)
{
    for (; sums->touched.count > 0; sums->touched.count--) {
        uint32_t zone = sums->touched.at[sums->touched.count - 1];
        add_to_spread(&ranks->zones[zone].self, sums->zones[zone].self, rank);
        add_to_spread(&ranks->zones[zone].total, sums->zones[zone].total, rank);
        sums->zones[zone] = (struct figures){0};
    }
    ranks->missing = rank + 1 - ++ranks->count;
}

static bool spread_over_ranks(struct ranks *ranks, const struct summary *whole,
                              const struct ranked_process *list, uint32_t count)
{
    struct rank_sums sums = {.zones = calloc(whole->zones.count, sizeof *sums.zones)};
    ranks->zones = calloc(whole->zones.count, sizeof *ranks->zones);
    bool succeeded = sums.zones && ranks->zones;
    for (uint32_t at = 0; succeeded && at < count; at++) {
        succeeded = add_process(&sums, whole, list[at].process);
        if (at + 1 == count || list[at + 1].rank != list[at].rank)
            finish_rank(ranks, &sums, list[at].rank);
    }
    for (uint32_t i = 0; succeeded && i < whole->zones.count; i++)
        if (ranks->zones[i].self.seen < ranks->count)
            ranks->zones[i].self.min = ranks->zones[i].total.min = 0;
    free(sums.zones);
    free(sums.touched.at);
    return succeeded;
}

bool ranks_build(struct ranks *ranks, const struct summary *whole)
{
    const struct profile *profile = whole->profile;
    ARRAY_OF(struct ranked_process) list = {NULL, 0, 0};
    bool succeeded = true;
    *ranks = (struct ranks){0, 0, NULL};
    for (uint32_t i = 0; succeeded && !whole->is_of_frames && i < profile->processes.count; i++)
        if (profile->processes.at[i].launch.has_rank)
            succeeded = ARRAY_APPEND(
                list, (struct ranked_process){profile->processes.at[i].launch.rank, i});
    ARRAY_SORT(list, lowest_rank_first);
    if (succeeded && list.count > 1 && list.at[0].rank != list.at[list.count - 1].rank)
        succeeded = spread_over_ranks(ranks, whole, list.at, list.count);
    free(list.at);
    return succeeded;
}
