#include "view/summary.h"

#include "view/percentiles.h"

#include <stdlib.h>
#include <string.h>

/* Each of these three returns NO_INDEX if memory runs out. */
static uint32_t summary_zone_for(struct summary *summary, uint32_t id)
{
    uint32_t *index = index_map_slot(&summary->zones_by_id, id);
    struct summary_zone zone = {.id = id,
                                .single = {NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE}};
    if (index && *index == NO_INDEX && ARRAY_APPEND(summary->zones, zone))
        *index = summary->zones.count - 1;
    return index ? *index : NO_INDEX;
}

static uint32_t summary_edge_for(struct summary *summary, uint32_t caller, uint32_t callee)
{
    uint32_t *index = index_map_slot(&summary->edges_by_ends, (uint64_t)caller << 32 | callee);
    struct summary_edge edge = {.caller = caller, .callee = callee};
    if (index && *index == NO_INDEX && ARRAY_APPEND(summary->edges, edge))
        *index = summary->edges.count - 1;
    return index ? *index : NO_INDEX;
}

/* Direct recursion stays in its node. */
static uint32_t summary_child_for(struct summary *summary, uint32_t parent, uint32_t zone)
{
    if (summary->nodes.at[parent].zone == zone)
        return parent;
    uint32_t *index = index_map_slot(&summary->nodes_by_parent, (uint64_t)parent << 32 | zone);
    struct summary_node node = {
        .zone = zone, .parent = parent, .next_sibling = summary->nodes.at[parent].first_child};
    if (index && *index == NO_INDEX && ARRAY_APPEND(summary->nodes, node))
        *index = summary->nodes.at[parent].first_child = summary->nodes.count - 1;
    return index ? *index : NO_INDEX;
}

static uint64_t figure_in_column(const struct profile_thread *thread, uint32_t step,
                                 uint32_t column)
{
    return column == NO_INDEX ? 0 : step_figures(thread, step)[column];
}

static bool place_step(struct summary *summary, const struct profile_thread *thread, uint32_t index,
                       struct step_place *places, uint32_t calls_column, bool hides_inlined)
{
    const struct profile_step *step = &thread->steps.at[index];
    struct step_place from = places[step->from];
    struct step_place *place = &places[index];
    if ((step->flags & STEP_INLINED) && hides_inlined && from.node != 0) {
        *place = (struct step_place){from.node, from.path, NO_INDEX};
        return true;
    }
    uint32_t zone = summary_zone_for(summary, step->zone);
    if (zone == NO_INDEX)
        return false;
    uint32_t *max_depth = &summary->zones.at[zone].max_depth;
    if (step->tally != NO_INDEX)
        *max_depth = (uint32_t)larger_of(
            *max_depth, (uint64_t)thread->tallies.at[step->tally].max_reentries + 1);
    bool reenters = (step->flags & STEP_REENTRY) != 0;
    bool has_calls = figure_in_column(thread, index, calls_column) > 0;
    place->node = summary_child_for(summary, reenters ? from.path : from.node, zone);
    place->path = reenters ? from.path : place->node;
    place->edge =
        has_calls ? summary_edge_for(summary, summary->nodes.at[from.node].zone, zone) : NO_INDEX;
    return place->node != NO_INDEX && (!has_calls || place->edge != NO_INDEX);
}

struct step_place *summary_place_steps(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint32_t calls_column = measure_column(process, CALLS_NAME);
    summary->thread_count += !thread->is_fiber;
    bool hides_inlined = !summary->profile->shows_inlined && !process->usually_shows_inlined;
    struct step_place *places = calloc(thread->steps.count, sizeof *places);
    for (uint32_t i = 1; places && i < thread->steps.count; i++) {
        if (thread->steps.at[i].is_used &&
            !place_step(summary, thread, i, places, calls_column, hides_inlined)) {
            free(places);
            return NULL;
        }
    }
    return places;
}

static void add_own_cost(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint64_t cost_ps = process->facts.zone_cost_ps;
    if (cost_ps == 0 || !summary_has_calls_in_detail(summary)) {
        summary->own_cost = NO_FIGURE;
        return;
    }
    for (uint32_t i = 0; summary->profile->is_corrected && i < thread->tallies.count; i++) {
        const struct profile_tally *tally = &thread->tallies.at[i];
        if (tally->own_ticks > 0)
            summary->zones.at[index_map_get(&summary->zones_by_id, tally->zone)].own +=
                profile_ticks_to_ns(process, tally->own_ticks);
    }
    uint64_t calls = profile_thread_sum(thread, COLUMN_CALLS);
    if (summary->own_cost != NO_FIGURE)
        summary->own_cost += calls / 1000 * cost_ps + calls % 1000 * cost_ps / 1000;
}

static bool add_thread_to_summary(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint32_t shown = measure_column(process, summary->measure.name);
    uint32_t calls = measure_column(process, CALLS_NAME);
    uint32_t bytes =
        summary_has_calls_in_detail(summary) ? measure_column(process, BYTES_NAME) : NO_INDEX;
    struct step_place *places = summary_place_steps(summary, thread);
    if (!places)
        return false;
    for (uint32_t i = 0; i < thread->steps.count; i++) {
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
    add_own_cost(summary, thread);
    return true;
}

/* Walks the tree, without recursion, to find the outermost open call of each node's zone. */
bool summary_link(struct summary *summary)
{
    struct summary_node *nodes = summary->nodes.at;
    uint32_t *outermost = calloc(summary->zones.count, sizeof *outermost);
    bool succeeded = outermost != NULL;
    for (uint32_t at = nodes[0].first_child; succeeded && at != 0;) {
        struct summary_node *node = &nodes[at];
        summary->zones.at[nodes[node->parent].zone].has_children = true;
        node->is_outermost = outermost[node->zone] == 0;
        if (node->is_outermost) {
            outermost[node->zone] = at;
            node->edge = summary_edge_for(summary, nodes[node->parent].zone, node->zone);
            succeeded = node->edge != NO_INDEX;
        } else {
            node->edge = nodes[outermost[node->zone]].edge;
        }
        uint32_t next = node->first_child;
        for (; next == 0 && at != 0; at = nodes[at].parent) {
            if (nodes[at].is_outermost)
                outermost[nodes[at].zone] = 0;
            next = nodes[at].next_sibling;
        }
        at = next;
    }
    free(outermost);
    return succeeded;
}

static void add_node_figures(const struct measure *measure, struct figures *sum,
                             const struct summary_node *node)
{
    measure_combine(measure, &sum->self, node->figures.self);
    measure_combine(measure, &sum->total, node->is_outermost ? node->figures.total : 0);
    sum->bytes += node->figures.bytes;
}

/* A child is younger than its parent, so one pass from the end has each total ready in time. */
void summary_add_up(struct summary *summary)
{
    const struct measure *measure = &summary->measure;
    for (uint32_t at = summary->nodes.count - 1; at > 0; at--) {
        struct summary_node *node = &summary->nodes.at[at];
        struct figures *zone = &summary->zones.at[node->zone].figures;
        measure_combine(measure, &node->figures.total, node->figures.self);
        measure_combine(measure, &summary->nodes.at[node->parent].figures.total,
                        node->figures.total);
        zone->calls += node->figures.calls;
        add_node_figures(measure, zone, node);
        add_node_figures(measure, &summary->edges.at[node->edge].figures, node);
    }
}

void summary_zero(struct summary *summary)
{
    for (uint32_t i = 0; i < summary->zones.count; i++)
        summary->zones.at[i].figures = (struct figures){0};
    for (uint32_t i = 0; i < summary->edges.count; i++)
        summary->edges.at[i].figures = (struct figures){0};
    for (uint32_t i = 0; i < summary->nodes.count; i++)
        summary->nodes.at[i].figures = (struct figures){0};
}

bool summary_start(struct summary *summary, const struct profile *profile)
{
    *summary = (struct summary){.profile = profile,
                                .parts = 1,
                                .measure = *profile_measure(profile),
                                .has_calls =
                                    profile->processes.count == 0 ||
                                    measure_column(profile->processes.at, CALLS_NAME) != NO_INDEX};
    return summary_zone_for(summary, NO_INDEX) != NO_INDEX && ARRAY_FILL(summary->nodes, 1);
}

static bool add_known_edges(struct summary *summary, const struct profile_thread *thread)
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
        uint32_t edge = caller == NO_INDEX || callee == NO_INDEX
                            ? NO_INDEX
                            : summary_edge_for(summary, caller, callee);
        if (edge == NO_INDEX)
            return false;
        summary->zones.at[caller].has_children = true;
        struct figures *sums[] = {&summary->edges.at[edge].figures,
                                  &summary->zones.at[callee].figures};
        for (size_t sum = 0; sum < COUNT_OF(sums); sum++) {
            sums[sum]->calls += calls == NO_INDEX ? 0 : spot_figures(thread, i)[calls];
            measure_combine(&summary->measure, &sums[sum]->total, spot_figures(thread, i)[shown]);
        }
    }
    return true;
}

/* Only the self figures of an estimated tree are exact. The rest is known from the edges. */
static bool take_figures_from_edges(struct summary *summary, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < summary->zones.count; i++)
        summary->zones.at[i].figures = (struct figures){.self = summary->zones.at[i].figures.self};
    summary->edges.count = 0;
    index_map_free(&summary->edges_by_ends);
    for (uint32_t at = first; at < first + count; at++)
        if (!add_known_edges(summary, &summary->profile->threads.at[at]))
            return false;
    return true;
}

bool summary_build_part(struct summary *summary, const struct profile *profile, uint32_t first,
                        uint32_t count, uint64_t elapsed)
{
    bool succeeded = summary_start(summary, profile);
    summary->elapsed = elapsed;
    for (uint32_t i = first; succeeded && i < first + count; i++)
        succeeded = add_thread_to_summary(summary, &profile->threads.at[i]);
    succeeded = succeeded && summary_link(summary) &&
                (!summary_has_calls_in_detail(summary) || percentiles_fill(summary, first, count));
    if (succeeded)
        summary_add_up(summary);
    /* Several threads can have more time than has elapsed, and one on a CPU has less. */
    if (summary->thread_count <= 1 &&
        (summary_has_calls_in_detail(summary) || summary->measure.unit[0]))
        summary->whole = elapsed;
    return succeeded &&
           (summary_knows_paths(summary) || take_figures_from_edges(summary, first, count));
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

bool summary_build(struct summary *summary, const struct profile *profile, uint32_t first,
                   uint32_t count)
{
    return summary_build_part(summary, profile, first, count, summary_find_elapsed(profile));
}

void summary_free(struct summary *summary)
{
    free(summary->zones.at);
    free(summary->edges.at);
    free(summary->nodes.at);
    index_map_free(&summary->zones_by_id);
    index_map_free(&summary->edges_by_ends);
    index_map_free(&summary->nodes_by_parent);
    memset(summary, 0, sizeof *summary);
}

struct text summary_zone_name(const struct summary *summary, uint32_t zone)
{
    static const char root[] = "(root)";
    return zone == 0 ? (struct text){root, sizeof root - 1}
                     : profile_zone_name(summary->profile, summary->zones.at[zone].id);
}
