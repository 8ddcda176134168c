/* Estimates what lapse's own work has added to self times, where that was not measured. */
#ifndef LAPSE_VIEW_ZONE_COST_H
#define LAPSE_VIEW_ZONE_COST_H

#include "profile/profile.h"

/* Returns the ticks for each step, to be freed, or NULL without memory. A step may have fewer. */
INTERNAL uint64_t *zone_cost_by_step(const struct profile *profile,
                                     const struct profile_thread *thread);
/* The same for each tally, and at most its steps' self time. */
INTERNAL uint64_t *zone_cost_by_tally(const struct profile *profile,
                                      const struct profile_thread *thread);

static inline bool zone_cost_is_known(const struct profile *profile,
                                      const struct profile_thread *thread)
{
    const struct profile_process *process = &profile->processes.at[thread->process];
    return process_is_recorded(process) &&
           (process->facts.zone_cost_ps != 0 || (thread->leaves_out & LEAVES_OUT_HOOKS));
}

#endif
