#include "view/zone_cost.h"

#include "os/os.h"

#include <stdlib.h>

/* A call's cost falls partly inside its zone, and the rest in the zone around it. Of the parts that
 * were tried, this one brings the benchmark's programs closest to perf. */
#define PART_INSIDE 0.6

static double ticks_of_empty_zone(const struct region_facts *facts)
{
    double ticks_per_ns = facts->unit[0] || facts->ticks_per_second == 0
                              ? 1
                              : (double)facts->ticks_per_second / (double)NS_PER_SECOND;
    return facts->zone_cost_ps / 1000.0 * ticks_per_ns;
}

static uint64_t unmeasured_calls(const struct profile *profile, const struct profile_thread *thread,
                                 uint32_t step)
{
    uint32_t kind = profile->zones.at[profile_zone_of_step(thread, step)].kind;
    return (thread->leaves_out & LEAVES_OUT_HOOKS) && zone_kind_has_code(kind)
               ? 0
               : step_figures(thread, step)[COLUMN_CALLS];
}

uint64_t *zone_cost_by_step(const struct profile *profile, const struct profile_thread *thread)
{
    double empty_zone = ticks_of_empty_zone(&profile->processes.at[thread->process].facts);
    uint64_t *costs = calloc(thread->steps.count, sizeof *costs);
    /* A step comes after its caller's, so until its turn its place can count the calls it made. */
    for (uint32_t i = thread->steps.count - 1; costs && i > 0; i--) {
        uint64_t calls = unmeasured_calls(profile, thread, i);
        uint32_t from = thread->steps.at[i].from;
        double cost =
            empty_zone * (PART_INSIDE * (double)calls + (1 - PART_INSIDE) * (double)costs[i]) + 0.5;
        costs[i] = cost < 0x1p63 ? (uint64_t)cost : INT64_MAX;
        costs[from] += from == 0 ? 0 : calls;
    }
    return costs;
}

uint64_t *zone_cost_by_tally(const struct profile *profile, const struct profile_thread *thread)
{
    uint32_t count = thread->tallies.count;
    uint64_t *of_steps = zone_cost_by_step(profile, thread);
    uint64_t *costs = of_steps ? calloc(2 * (size_t)count + 1, sizeof *costs) : NULL;
    uint64_t *self_ticks = costs ? costs + count : NULL;
    for (uint32_t i = 1; costs && i < thread->steps.count; i++) {
        uint32_t tally = thread->steps.at[i].tally;
        costs[tally] = saturating_sum(costs[tally], of_steps[i]);
        self_ticks[tally] =
            saturating_sum(self_ticks[tally], step_figures(thread, i)[COLUMN_TICKS]);
    }
    for (uint32_t i = 0; costs && i < count; i++)
        costs[i] = smaller_of(costs[i], self_ticks[i]);
    free(of_steps);
    return costs;
}
