/* Whether a profile's figures come from samples, and from how many. */
#ifndef LAPSE_VIEW_SAMPLES_H
#define LAPSE_VIEW_SAMPLES_H

#include "view/summary.h"

static inline uint64_t profile_samples(const struct profile *profile)
{
    uint64_t samples = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        samples = saturating_sum(samples, profile->processes.at[i].samples);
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
