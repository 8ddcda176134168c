#include "analysis/own_cost.h"

#include "analysis/shares.h"
#include "view/zone_cost.h"

#include <stdlib.h>
#include <string.h>

static uint64_t *ticks_of_step(const struct profile_thread *thread, uint32_t step)
{
    return &step_figures(thread, step)[COLUMN_TICKS];
}

static uint64_t take_from_step(struct profile_thread *thread, uint32_t index, uint64_t wanted)
{
    uint64_t taken = smaller_of(wanted, *ticks_of_step(thread, index));
    *ticks_of_step(thread, index) -= taken;
    thread->tallies.at[thread->steps.at[index].tally].own_ticks += taken;
    return taken;
}

/* A sampled path may hold less than its calls cost, and then its zone's other paths hold more. */
static uint64_t take_from_steps(struct profile_thread *thread, const uint64_t *costs,
                                struct shares *owed)
{
    const struct profile_step *steps = thread->steps.at;
    uint64_t taken = 0;
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        uint64_t given = take_from_step(thread, i, costs[i]);
        struct shares *rest = &owed[steps[i].tally];
        *rest = (struct shares){saturating_sum(rest->amount, costs[i] - given),
                                saturating_sum(rest->weight, *ticks_of_step(thread, i))};
        taken += given;
    }
    for (uint32_t i = 1; i < thread->steps.count; i++)
        taken +=
            take_from_step(thread, i, take_share(&owed[steps[i].tally], *ticks_of_step(thread, i)));
    return taken;
}

static bool correct_thread(const struct profile *profile, struct profile_thread *thread,
                           uint32_t own_zone)
{
    uint64_t *costs = zone_cost_by_step(profile, thread);
    struct shares *owed = calloc(thread->tallies.count + 1, sizeof *owed);
    bool succeeded = costs && owed;
    uint64_t taken = succeeded ? take_from_steps(thread, costs, owed) + thread->left_out_ticks : 0;
    struct profile_step own = {.zone = own_zone, .tally = thread->tallies.count, .is_used = true};
    struct profile_tally tally = {.min_ticks = UINT64_MAX, .zone = own_zone};
    free(costs);
    free(owed);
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
        if (!zone_cost_is_known(profile, thread)) {
            fail(error,
                 "lapse's own cost is not known with the %s clock, so it cannot be taken out.",
                 process_clock_name(&profile->processes.at[thread->process]));
            return advise(error, "Leave out --corrected.");
        }
        if (zone == NO_INDEX || !correct_thread(profile, thread, zone))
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

struct costly_hooks own_cost_find_costly_hooks(const struct summary *summary)
{
    const double least_share = 0.01;
    struct costly_hooks costly = {.count = 0};
    uint64_t calls = 0;
    if (summary->own_cost == NO_FIGURE || summary->is_of_frames)
        return costly;
    for (uint32_t i = 1; i < summary->zones.count; i++)
        calls += summary->zones.at[i].figures.calls;
    double cost_of_call = (double)summary->own_cost / (double)larger_of(calls, 1);
    uint64_t run = larger_of(summary->nodes.at[0].figures.total + summary->left_out, 1000000);
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        const struct summary_zone *zone = &summary->zones.at[i];
        double hooks = cost_of_call * (double)zone->figures.calls;
        double body =
            (double)zone->figures.self - (summary->profile->is_corrected ? 0 : (double)zone->own);
        if (summary->profile->zones.at[zone->id].kind == ZONE_SYMBOL && hooks > body &&
            hooks > least_share * (double)run)
            keep_if_among_costliest(&costly, summary, i);
    }
    return costly;
}
