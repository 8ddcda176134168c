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

static bool place_step(struct summary *summary, const struct profile_thread *thread, uint32_t index,
                       struct step_place *places)
{
    const struct profile_step *step = &thread->steps.at[index];
    const struct profile_tally *tally = &thread->tallies.at[step->tally];
    struct step_place from = places[step->from];
    struct step_place *place = &places[index];
    uint32_t zone = summary_zone_for(summary, tally->zone);
    if (zone == NO_INDEX)
        return false;
    uint32_t *max_depth = &summary->zones.at[zone].max_depth;
    *max_depth = (uint32_t)larger_of(*max_depth, (uint64_t)tally->max_reentries + 1);
    bool reenters = (step->flags & STEP_REENTRY) != 0;
    place->node = summary_child_for(summary, reenters ? from.path : from.node, zone);
    place->path = reenters ? from.path : place->node;
    place->edge =
        step->calls ? summary_edge_for(summary, summary->nodes.at[from.node].zone, zone) : NO_INDEX;
    return place->node != NO_INDEX && (step->calls == 0 || place->edge != NO_INDEX);
}

struct step_place *summary_place_steps(struct summary *summary, const struct profile_thread *thread)
{
    struct step_place *places = calloc(thread->steps.count, sizeof *places);
    for (uint32_t i = 1; places && i < thread->steps.count; i++) {
        if (thread->steps.at[i].is_used && !place_step(summary, thread, i, places)) {
            free(places);
            return NULL;
        }
    }
    return places;
}

static bool add_thread_to_summary(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    struct step_place *places = summary_place_steps(summary, thread);
    uint64_t calls = 0;
    if (!places)
        return false;
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        if (step->is_used)
            summary_add(summary, places[i],
                        (struct figures){.calls = step->calls,
                                         .self = profile_ticks_to_ns(process, step->self_ticks),
                                         .bytes = step->bytes});
        calls += step->calls;
    }
    free(places);
    for (uint32_t i = 0; summary->profile->is_corrected && i < thread->tallies.count; i++) {
        const struct profile_tally *tally = &thread->tallies.at[i];
        if (tally->own_ticks > 0)
            summary->zones.at[index_map_get(&summary->zones_by_id, tally->zone)].own +=
                profile_ticks_to_ns(process, tally->own_ticks);
    }
    uint64_t cost_ps = process->facts.zone_cost_ps;
    if (cost_ps == 0)
        summary->own_cost = NO_FIGURE;
    else if (summary->own_cost != NO_FIGURE)
        summary->own_cost += calls / 1000 * cost_ps + calls % 1000 * cost_ps / 1000;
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

static void add_node_figures(struct figures *sum, const struct summary_node *node)
{
    sum->self += node->figures.self;
    sum->bytes += node->figures.bytes;
    sum->total += node->is_outermost ? node->figures.total : 0;
}

/* A child is younger than its parent, so one pass from the end has each total ready in time. */
void summary_add_up(struct summary *summary)
{
    for (uint32_t at = summary->nodes.count - 1; at > 0; at--) {
        struct summary_node *node = &summary->nodes.at[at];
        struct figures *zone = &summary->zones.at[node->zone].figures;
        node->figures.total += node->figures.self;
        summary->nodes.at[node->parent].figures.total += node->figures.total;
        zone->calls += node->figures.calls;
        add_node_figures(zone, node);
        add_node_figures(&summary->edges.at[node->edge].figures, node);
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
    *summary = (struct summary){.profile = profile, .parts = 1};
    return summary_zone_for(summary, NO_INDEX) != NO_INDEX && ARRAY_FILL(summary->nodes, 1);
}

/* Only the self time of an estimated tree is exact. The rest is known from the edges. */
static bool take_figures_from_edges(struct summary *summary, uint32_t first, uint32_t count)
{
    const struct profile *profile = summary->profile;
    for (uint32_t i = 0; i < summary->zones.count; i++)
        summary->zones.at[i].figures = (struct figures){.self = summary->zones.at[i].figures.self};
    summary->edges.count = 0;
    index_map_free(&summary->edges_by_ends);
    for (uint32_t at = first; at < first + count; at++) {
        const struct profile_process *process =
            &profile->processes.at[profile->threads.at[at].process];
        for (uint32_t i = 0; i < process->edges.count; i++) {
            const struct profile_edge *known = &process->edges.at[i];
            uint32_t caller = summary_zone_for(summary, known->caller);
            uint32_t callee = summary_zone_for(summary, known->callee);
            uint32_t edge = caller == NO_INDEX || callee == NO_INDEX
                                ? NO_INDEX
                                : summary_edge_for(summary, caller, callee);
            if (edge == NO_INDEX)
                return false;
            summary->zones.at[caller].has_children = true;
            struct figures *sums[] = {&summary->edges.at[edge].figures,
                                      &summary->zones.at[callee].figures};
            for (size_t sum = 0; sum < COUNT_OF(sums); sum++) {
                sums[sum]->calls += known->calls;
                sums[sum]->total += known->total_ticks;
            }
        }
    }
    return true;
}

bool summary_build_part(struct summary *summary, const struct profile *profile, uint32_t first,
                        uint32_t count, uint64_t elapsed)
{
    bool succeeded = summary_start(summary, profile);
    summary->elapsed = elapsed;
    for (uint32_t i = first; succeeded && i < first + count; i++)
        succeeded = add_thread_to_summary(summary, &profile->threads.at[i]);
    succeeded = succeeded && summary_link(summary) && percentiles_fill(summary, first, count);
    if (succeeded)
        summary_add_up(summary);
    summary->is_of_edges = profile_is_of_edges(profile);
    return succeeded && (!summary->is_of_edges || take_figures_from_edges(summary, first, count));
}

bool summary_build(struct summary *summary, const struct profile *profile, uint32_t first,
                   uint32_t count)
{
    return summary_build_part(summary, profile, first, count, profile_elapsed_ns(profile));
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
