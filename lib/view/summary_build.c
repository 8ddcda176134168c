/* Fills a summary with the sums of a whole run. */
#include "view/counts.h"
#include "view/percentiles.h"
#include "view/zone_cost.h"

#include <stdlib.h>

static uint64_t figure_in_column(const struct profile_thread *thread, uint32_t step,
                                 uint32_t column)
{
    return column == NO_INDEX ? 0 : step_figures(thread, step)[column];
}

static void add_own_cost(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile *profile = summary->profile;
    const struct profile_process *process = &profile->processes.at[thread->process];
    if (!zone_cost_is_known(profile, thread) || !summary_has_calls_in_detail(summary)) {
        summary->own_cost = NO_FIGURE;
        return;
    }
    uint64_t *estimates = profile->is_corrected ? NULL : zone_cost_by_tally(profile, thread);
    uint64_t own_ticks = thread->left_out_ticks;
    summary->is_out_of_memory |= !profile->is_corrected && !estimates;
    for (uint32_t i = 0; i < thread->tallies.count; i++) {
        const struct profile_tally *tally = &thread->tallies.at[i];
        uint64_t ticks = estimates ? estimates[i] : tally->own_ticks;
        if (ticks > 0)
            summary->zones.at[index_map_get(&summary->zones_by_id, tally->zone)].own +=
                profile_ticks_to_ns(process, ticks);
        own_ticks += ticks;
    }
    free(estimates);
    if (summary->own_cost != NO_FIGURE)
        summary->own_cost += profile_ticks_to_ns(process, own_ticks);
    if (!profile->is_corrected)
        summary->left_out += profile_ticks_to_ns(process, thread->left_out_ticks);
}

static void add_thread_to_summary(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint32_t shown = measure_column(process, summary->measure.name);
    uint32_t calls = measure_column(process, CALLS_NAME);
    uint32_t bytes = summary->has_bytes ? measure_column(process, BYTES_NAME) : NO_INDEX;
    struct step_place *places = summary_place_steps(summary, thread);
    for (uint32_t i = 0; places && i < thread->steps.count; i++) {
        struct figures gain = {
            .calls = figure_in_column(thread, i, calls),
            .self = process_figure(process, shown, figure_in_column(thread, i, shown)),
            .bytes = figure_in_column(thread, i, bytes)};
        /* Outside its zones, a thread may only be idle. */
        if (i > 0 || !summary_has_calls_in_detail(summary))
            measure_combine(&summary->measure, &summary->whole, gain.self);
        if (i > 0 && thread->steps.at[i].is_used)
            summary_add(summary, places[i], gain);
    }
    free(places);
    if (!summary->is_out_of_memory)
        add_own_cost(summary, thread);
}

static void add_known_edges(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint32_t shown = measure_column(process, summary->measure.name);
    uint32_t calls = measure_column(process, CALLS_NAME);
    for (uint32_t i = 0; shown != NO_INDEX && i < thread->spots.count; i++) {
        const struct profile_spot *spot = &thread->spots.at[i];
        if (spot->kind != SPOT_EDGE)
            continue;
        uint32_t caller = summary_zone_for(summary, spot->caller);
        uint32_t callee = summary_zone_for(summary, spot->zone);
        uint32_t edge = summary_edge_for(summary, caller, callee);
        if (edge == NO_INDEX)
            return;
        summary->zones.at[caller].has_children = true;
        struct figures *sums[] = {&summary->edges.at[edge].figures,
                                  &summary->zones.at[callee].figures};
        for (size_t sum = 0; sum < COUNT_OF(sums); sum++) {
            sums[sum]->calls += calls == NO_INDEX ? 0 : spot_figures(thread, i)[calls];
            measure_combine(&summary->measure, &sums[sum]->total, spot_figures(thread, i)[shown]);
        }
    }
}

/* Only the self figures of an estimated tree are exact. The rest is known from the edges. */
static void take_figures_from_edges(struct summary *summary, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < summary->zones.count; i++)
        summary->zones.at[i].figures = (struct figures){.self = summary->zones.at[i].figures.self};
    summary->edges.count = 0;
    index_map_free(&summary->edges_by_ends);
    for (uint32_t at = first; at < first + count; at++)
        add_known_edges(summary, &summary->profile->threads.at[at]);
}

bool summary_build_part(struct summary *summary, const struct profile *profile, uint32_t first,
                        uint32_t count, uint64_t elapsed)
{
    if (!summary_start(summary, profile))
        return false;
    summary->elapsed = elapsed;
    if (summary_shows_counts(summary)) {
        summary->own_cost = NO_FIGURE;
        counts_show(summary, first, count);
        return !summary->is_out_of_memory;
    }
    for (uint32_t i = first; i < first + count; i++)
        add_thread_to_summary(summary, &profile->threads.at[i]);
    if (!summary_link(summary) ||
        (summary_has_calls_in_detail(summary) && !percentiles_fill(summary, first, count)))
        return false;
    summary_add_up(summary);
    /* Several threads can have more time than has elapsed, and one on a CPU has less. */
    if (summary->thread_count <= 1 &&
        (summary_has_calls_in_detail(summary) || summary->measure.unit[0]))
        summary->whole = larger_of(summary_time_of_program(summary), summary->whole);
    if (!summary_knows_paths(summary))
        take_figures_from_edges(summary, first, count);
    counts_fill(summary, first, count);
    return !summary->is_out_of_memory;
}

uint64_t summary_find_elapsed(const struct profile *profile)
{
    uint64_t elapsed = profile_elapsed_ns(profile);
    const struct measure *measure = profile_measure(profile);
    if ((measure->known & KNOWN_ON_TRACKS) ||
        (elapsed > 0 && !measure->unit[0] && !profile_clock_unit(profile)[0]))
        return elapsed;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        measure_combine(measure, &sum,
                        measure_of_process(profile, &profile->processes.at[i], measure));
    return sum;
}

uint64_t summary_find_elapsed_of(const struct profile *profile, uint32_t process)
{
    struct profile alone = profile_showing(profile, profile_measure(profile)->name);
    alone.processes.at += process;
    alone.processes.count = 1;
    return summary_find_elapsed(&alone);
}

bool summary_build(struct summary *summary, const struct profile *profile, uint32_t first,
                   uint32_t count)
{
    return summary_build_part(summary, profile, first, count, summary_find_elapsed(profile));
}
