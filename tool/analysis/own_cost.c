#include "analysis/own_cost.h"

#include "analysis/shares.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A call's cost falls partly inside its zone, and the rest in the zone around it. Of the parts that
 * were tried, this one brings the benchmark's programs closest to perf. */
#define PART_INSIDE 0.6

/* With the `tick` clock a call's cost overlaps the work around it, and the trial at the start may
 * be out by half. The cheapest calls of the run tell more: about this part of them is lapse's. */
#define PART_OF_CHEAP_CALL 0.6
#define MOST_TIMES_THE_TRIAL 1.5

static double own_part(double cost_of_call, uint64_t calls, uint64_t calls_made)
{
    return cost_of_call * (PART_INSIDE * (double)calls + (1 - PART_INSIDE) * (double)calls_made);
}

static uint64_t *ticks_of_step(const struct profile_thread *thread, uint32_t step)
{
    return &step_figures(thread, step)[COLUMN_TICKS];
}

struct zone_load {
    double self_ticks;
    double calls; /* its own and those that it made, by the part of each that falls in it */
};

static double time_of_call(const struct zone_load *load)
{
    return load->calls > 0 ? load->self_ticks / load->calls : 0;
}

static int by_time_of_call(const void *first, const void *second)
{
    double a = time_of_call(first), b = time_of_call(second);
    return (a > b) - (a < b);
}

/* A quarter of the thread's calls are of zones whose mean self time is at most this. */
static double find_cheap_call(const struct profile_thread *thread, const uint64_t *calls_made,
                              struct zone_load *loads)
{
    double calls_to_pass = 0;
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        double calls = own_part(1, step_figures(thread, i)[COLUMN_CALLS], calls_made[i]);
        loads[step->tally].self_ticks += (double)*ticks_of_step(thread, i);
        loads[step->tally].calls += calls;
        calls_to_pass += calls / 4;
    }
    qsort(loads, thread->tallies.count, sizeof *loads, by_time_of_call);
    for (uint32_t i = 0; i < thread->tallies.count && calls_to_pass > 0; i++) {
        calls_to_pass -= loads[i].calls;
        if (calls_to_pass <= 0)
            return time_of_call(&loads[i]);
    }
    return 0;
}

static double find_cost(const struct profile_thread *thread, const struct region_facts *facts,
                        const uint64_t *calls_made, struct zone_load *loads)
{
    double ticks_per_ns = facts->unit[0] || facts->ticks_per_second == 0
                              ? 1
                              : (double)facts->ticks_per_second / (double)NS_PER_SECOND;
    double trial = facts->zone_cost_ps / 1000.0 * ticks_per_ns;
    if (facts->clock != CLOCK_KIND_TICK)
        return trial;
    return fmin(MOST_TIMES_THE_TRIAL * trial,
                PART_OF_CHEAP_CALL * find_cheap_call(thread, calls_made, loads));
}

static uint64_t take_from_step(struct profile_thread *thread, uint32_t index, uint64_t wanted)
{
    uint64_t taken = smaller_of(wanted, *ticks_of_step(thread, index));
    *ticks_of_step(thread, index) -= taken;
    thread->tallies.at[thread->steps.at[index].tally].own_ticks += taken;
    return taken;
}

/* A sampled path may hold less than its calls cost, and then its zone's other paths hold more. */
static uint64_t take_from_steps(struct profile_thread *thread, double cost_ticks,
                                const uint64_t *calls_made, struct shares *owed)
{
    const struct profile_step *steps = thread->steps.at;
    uint64_t taken = 0;
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        double cost =
            own_part(cost_ticks, step_figures(thread, i)[COLUMN_CALLS], calls_made[i]) + 0.5;
        uint64_t wanted = cost < 0x1p63 ? (uint64_t)cost : INT64_MAX;
        uint64_t given = take_from_step(thread, i, wanted);
        struct shares *rest = &owed[steps[i].tally];
        *rest = (struct shares){saturating_sum(rest->amount, wanted - given),
                                saturating_sum(rest->weight, *ticks_of_step(thread, i))};
        taken += given;
    }
    for (uint32_t i = 1; i < thread->steps.count; i++)
        taken +=
            take_from_step(thread, i, take_share(&owed[steps[i].tally], *ticks_of_step(thread, i)));
    return taken;
}

static uint64_t *calls_made_by_steps(const struct profile_thread *thread)
{
    uint64_t *calls_made = calloc(thread->steps.count, sizeof *calls_made);
    for (uint32_t i = 1; calls_made && i < thread->steps.count; i++)
        calls_made[thread->steps.at[i].from] += step_figures(thread, i)[COLUMN_CALLS];
    return calls_made;
}

static bool correct_thread(struct profile_thread *thread, const struct region_facts *facts,
                           uint32_t own_zone)
{
    uint64_t *calls_made = calls_made_by_steps(thread);
    struct shares *owed = calloc(thread->tallies.count + 1, sizeof *owed);
    struct zone_load *loads = calloc(thread->tallies.count + 1, sizeof *loads);
    bool succeeded = calls_made && owed && loads;
    double cost_ticks = succeeded ? find_cost(thread, facts, calls_made, loads) : 0;
    uint64_t taken = succeeded ? take_from_steps(thread, cost_ticks, calls_made, owed) : 0;
    struct profile_step own = {.zone = own_zone, .tally = thread->tallies.count, .is_used = true};
    struct profile_tally tally = {.min_ticks = UINT64_MAX, .zone = own_zone};
    free(calls_made);
    free(owed);
    free(loads);
    if (taken == 0)
        return succeeded;
    uint64_t *figures = ARRAY_APPEND(thread->tallies, tally) ? profile_add_step(thread, own) : NULL;
    if (figures)
        figures[COLUMN_TICKS] = taken;
    return figures != NULL;
}

bool own_cost_take_out(struct profile *profile, struct error *error)
{
    struct profile_zone row = {
        .kind = ZONE_BUILT_IN,
        .name = profile_add_text(profile, OWN_COST_ZONE_NAME, strlen(OWN_COST_ZONE_NAME)),
        .file = NO_INDEX,
        .full_name = NO_INDEX,
        .module = NO_INDEX};
    uint32_t zone = row.name == NO_INDEX ? NO_INDEX : profile_add_zone(profile, row);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        struct profile_thread *thread = &profile->threads.at[i];
        const struct region_facts *facts = &profile->processes.at[thread->process].facts;
        if (facts->zone_cost_ps == 0 ||
            !process_has_clock(&profile->processes.at[thread->process])) {
            fail(error,
                 "lapse's own cost is not known with the %s clock, so it cannot be taken out.",
                 process_clock_name(&profile->processes.at[thread->process]));
            return advise(error, "Leave out --corrected.");
        }
        if (zone == NO_INDEX || !correct_thread(thread, facts, zone))
            return fail_for_memory(error);
    }
    profile->is_corrected = true;
    return true;
}

static void keep_if_among_costliest(struct costly_hooks *costly, const struct summary *summary,
                                    uint32_t zone)
{
    for (uint32_t i = 0; i < costly->count; i++) {
        uint32_t other = costly->zones[i];
        if (summary->zones.at[zone].figures.calls > summary->zones.at[other].figures.calls) {
            costly->zones[i] = zone;
            zone = other;
        }
    }
    if (costly->count < COSTLY_HOOKS_MAX)
        costly->zones[costly->count++] = zone;
}

bool own_cost_find_costly_hooks(struct costly_hooks *costly, const struct summary *summary)
{
    const double least_share = 0.01;
    uint64_t calls = 0;
    costly->count = 0;
    if (summary->own_cost == NO_FIGURE || summary->is_of_frames)
        return true;
    uint64_t *calls_made = calloc(summary->zones.count, sizeof *calls_made);
    if (!calls_made)
        return false;
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        calls_made[summary->edges.at[i].caller] += summary->edges.at[i].figures.calls;
        calls += summary->edges.at[i].figures.calls;
    }
    double cost_of_call = (double)summary->own_cost / (double)larger_of(calls, 1);
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        const struct summary_zone *zone = &summary->zones.at[i];
        double hooks = cost_of_call * (double)zone->figures.calls;
        double body = (double)(zone->figures.self + zone->own) -
                      own_part(cost_of_call, zone->figures.calls, calls_made[i]);
        if (summary->profile->zones.at[zone->id].kind == ZONE_SYMBOL && hooks > body &&
            hooks > least_share * (double)larger_of(summary->nodes.at[0].figures.total, 1000000))
            keep_if_among_costliest(costly, summary, i);
    }
    free(calls_made);
    return true;
}
