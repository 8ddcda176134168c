/* Sums of a profile that hold whatever its zones are, for tests that stop a writer anywhere. */
#ifndef LAPSE_TESTS_TOTALS_H
#define LAPSE_TESTS_TOTALS_H

#include "profile/profile.h"

struct totals {
    uint64_t calls;
    uint64_t single_calls; /* in a histogram or still open; a block's calls count as they are */
    uint64_t ticks;        /* self time, with that of a thread outside its zones */
    uint64_t left_out_ticks;
    uint64_t open_zones;
};

static inline bool tally_is_of_block(const struct profile *profile,
                                     const struct profile_thread *thread, uint32_t tally)
{
    return profile->zones.at[thread->tallies.at[tally].zone].kind == ZONE_BLOCK;
}

static inline void add_thread_totals(struct totals *totals, const struct profile *profile,
                                     const struct profile_thread *thread)
{
    totals->ticks += thread->is_fiber ? 0 : step_figures(thread, 0)[COLUMN_TICKS];
    totals->left_out_ticks += thread->left_out_ticks;
    totals->open_zones += thread->open.count;
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        totals->calls += step_figures(thread, i)[COLUMN_CALLS];
        totals->ticks += step_figures(thread, i)[COLUMN_TICKS];
        totals->single_calls += tally_is_of_block(profile, thread, step->tally)
                                    ? step_figures(thread, i)[COLUMN_CALLS]
                                    : 0;
    }
    for (uint32_t i = 0; i < thread->buckets.count; i++)
        totals->single_calls += thread->buckets.at[i].count;
    for (uint32_t i = 0; i < thread->tallies.count; i++)
        if (!tally_is_of_block(profile, thread, i))
            totals->single_calls +=
                thread->tallies.at[i].instant_calls + thread->tallies.at[i].unbucketed_calls;
    for (uint32_t i = 0; i < thread->open.count; i++)
        if (!tally_is_of_block(profile, thread, thread->steps.at[thread->open.at[i].step].tally))
            totals->single_calls += thread->open.at[i].is_in_calls;
}

static inline struct totals totals_of(const struct profile *profile)
{
    struct totals totals = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++)
        add_thread_totals(&totals, profile, &profile->threads.at[i]);
    return totals;
}

#endif
