/* Whether a profile's figures come from samples, and from how many. */
#ifndef LAPSE_VIEW_SAMPLES_H
#define LAPSE_VIEW_SAMPLES_H

#include "view/summary.h"

/* Those that the shown measure rests on. */
static inline uint64_t profile_samples(const struct profile *profile)
{
    const char *shown = profile_measure(profile)->name;
    uint64_t samples = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        uint32_t column = measure_column(process, shown);
        bool has_own = column < MOST_SAMPLE_COUNTS && process->samples_by_column[column] > 0;
        samples = saturating_sum(samples, has_own ? process->samples_by_column[column] - 1
                                                  : process->samples);
    }
    return samples;
}

/* A run of the sampler may be too short for any sample. Other tools may not say how many. */
static inline bool profile_is_sampled(const struct profile *profile)
{
    if (profile->processes.count == 0 || process_has_clock(profile->processes.at))
        return false;
    return profile_measure(profile)->quality == QUALITY_SAMPLED &&
           (profile_samples(profile) > 0 || profile->processes.at[0].facts.boot_id != 0);
}

#endif
