#include "analysis/memory.h"

#include "profile/measure.h"

const char *const memory_names[MEMORY_MEASURES] = {"allocated", "allocations", "peak", "leaked"};

bool memory_is_measured(const struct profile *profile)
{
    for (size_t i = 0; i < MEMORY_MEASURES; i++)
        for (uint32_t at = 0; at < profile->processes.count; at++)
            if (measure_column(&profile->processes.at[at], memory_names[i]) == NO_INDEX)
                return false;
    return true;
}

static bool add_thread(struct memory_use *use, const struct profile *profile,
                       const struct profile_thread *thread, uint32_t measure)
{
    uint32_t column =
        measure_column(&profile->processes.at[thread->process], memory_names[measure]);
    for (uint32_t i = 1; column != NO_INDEX && i < thread->steps.count; i++) {
        struct site_sum found = {step_figures(thread, i)[column], .kind = measure};
        if (found.figure == 0)
            continue;
        found.site = call_site_of_step(profile, thread, call_site_own_step(profile, thread, i),
                                       CALLERS_NAMED - 1);
        use->whole[measure] = saturating_sum(use->whole[measure], found.figure);
        if (!site_sums_add(&use->sites, found))
            return false;
    }
    return true;
}

bool memory_use_find(struct memory_use *use, const struct profile *profile)
{
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < profile->threads.count * MEMORY_MEASURES; i++)
        succeeded = add_thread(use, profile, &profile->threads.at[i / MEMORY_MEASURES],
                               i % MEMORY_MEASURES);
    site_sums_finish(&use->sites);
    return succeeded;
}
