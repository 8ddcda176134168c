#include "view/summary.h"

#include <stdlib.h>

static uint32_t note_lack_of_memory(struct summary *summary, uint32_t stand_in)
{
    summary->is_out_of_memory = true;
    return stand_in;
}

uint32_t summary_zone_for(struct summary *summary, uint32_t id)
{
    uint32_t *index = index_map_slot(&summary->zones_by_id, id);
    struct summary_zone zone = {.id = id,
                                .single = {NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE, NO_FIGURE}};
    return ARRAY_APPEND_IF_NEW(summary->zones, index, zone) ? *index
                                                            : note_lack_of_memory(summary, 0);
}

uint32_t summary_edge_for(struct summary *summary, uint32_t caller, uint32_t callee)
{
    uint32_t *index = index_map_slot(&summary->edges_by_ends, (uint64_t)caller << 32 | callee);
    struct summary_edge edge = {.caller = caller, .callee = callee};
    return ARRAY_APPEND_IF_NEW(summary->edges, index, edge)
               ? *index
               : note_lack_of_memory(summary, NO_INDEX);
}

/* Direct recursion stays in its node. */
uint32_t summary_child_for(struct summary *summary, uint32_t parent, uint32_t zone)
{
    if (summary->nodes.at[parent].zone == zone)
        return parent;
    uint32_t *index = index_map_slot(&summary->nodes_by_parent, (uint64_t)parent << 32 | zone);
    struct summary_node node = {
        .zone = zone, .parent = parent, .next_sibling = summary->nodes.at[parent].first_child};
    if (index && *index == NO_INDEX && ARRAY_APPEND(summary->nodes, node))
        *index = summary->nodes.at[parent].first_child = summary->nodes.count - 1;
    return index && *index != NO_INDEX ? *index : note_lack_of_memory(summary, 0);
}

static void place_step(struct summary *summary, const struct profile_thread *thread, uint32_t index,
                       struct step_place *places, uint32_t calls_column, bool hides_inlined)
{
    const struct profile_step *step = &thread->steps.at[index];
    struct step_place from = places[step->from];
    struct step_place *place = &places[index];
    if ((step->flags & STEP_INLINED) && hides_inlined && from.node != 0) {
        *place = (struct step_place){from.node, from.path, NO_INDEX};
        return;
    }
    uint32_t zone = summary_zone_for(summary, step->zone);
    uint32_t *max_depth = &summary->zones.at[zone].max_depth;
    if (step->tally != NO_INDEX)
        *max_depth = (uint32_t)larger_of(
            *max_depth, (uint64_t)thread->tallies.at[step->tally].max_reentries + 1);
    summary->zones.at[zone].is_inlined |= (step->flags & STEP_INLINED) != 0;
    bool reenters = (step->flags & STEP_REENTRY) != 0;
    bool has_calls = calls_column != NO_INDEX && step_figures(thread, index)[calls_column] > 0;
    place->node = summary_child_for(summary, reenters ? from.path : from.node, zone);
    place->path = reenters ? from.path : place->node;
    place->edge =
        has_calls ? summary_edge_for(summary, summary->nodes.at[from.node].zone, zone) : NO_INDEX;
}

struct step_place *summary_place_steps(struct summary *summary, const struct profile_thread *thread)
{
    const struct profile_process *process = &summary->profile->processes.at[thread->process];
    uint32_t calls_column = measure_column(process, CALLS_NAME);
    summary->thread_count += thread->is_fiber ? 0 : thread->thread_count;
    bool hides_inlined = !summary->profile->shows_inlined && !process->usually_shows_inlined;
    struct step_place *places = calloc(thread->steps.count, sizeof *places);
    for (uint32_t i = 1; places && i < thread->steps.count; i++)
        if (thread->steps.at[i].is_used)
            place_step(summary, thread, i, places, calls_column, hides_inlined);
    summary->is_out_of_memory |= !places;
    return places;
}

/* Walks the tree, without recursion, to find the outermost open call of each node's zone. */
bool summary_link(struct summary *summary)
{
    struct summary_node *nodes = summary->nodes.at;
    uint32_t *outermost = calloc(summary->zones.count, sizeof *outermost);
    summary->is_out_of_memory |= !outermost;
    for (uint32_t at = nodes[0].first_child; outermost && at != 0;) {
        struct summary_node *node = &nodes[at];
        summary->zones.at[nodes[node->parent].zone].has_children = true;
        node->is_outermost = outermost[node->zone] == 0;
        if (node->is_outermost) {
            outermost[node->zone] = at;
            node->edge = summary_edge_for(summary, nodes[node->parent].zone, node->zone);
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
    return !summary->is_out_of_memory;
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
                                .has_calls = summary_profile_has_calls(profile)};
    /* Bytes stand beside a time, of which they make a bandwidth, or whatever a clock counts. */
    summary->has_bytes = profile->processes.count > 0 &&
                         measure_column(profile->processes.at, BYTES_NAME) != NO_INDEX &&
                         (!summary->measure.unit[0] || (summary->measure.known & KNOWN_ON_TRACKS));
    summary_zone_for(summary, NO_INDEX);
    return !summary->is_out_of_memory && ARRAY_FILL(summary->nodes, 1);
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

struct summary_words summary_amount(const struct summary *summary)
{
    const struct measure *measure = &summary->measure;
    bool is_clock = measure->known & KNOWN_ON_TRACKS;
    uint64_t all = is_clock || measure->unit[0] ? summary->elapsed : summary->whole;
    bool is_named =
        is_clock || !strcmp(measure->name, measure->unit[0] ? measure->unit : TIME_NAME);
    struct quantity_scale scale = quantity_scale_of(measure->unit);
    bool is_of_blocks = !strcmp(measure->name, "allocated") || !strcmp(measure->name, "leaked");
    /* In "1.2 G instructions (Ir)", "3 s of cpu", "2 MB leaked" and "1,234 allocations". */
    const char *joint = is_named                                              ? ""
                        : !scale.names_unit || !strcmp(measure->name, "peak") ? " ("
                        : scale.count && !is_of_blocks                        ? " of "
                                                                              : " ";
    struct summary_words words;
    snprintf(words.text, sizeof words.text, "%s%s%s%s%s", measure->is_maximum ? "at most " : "",
             quantity_with_unit(summary_value(summary, all), measure->unit).text, joint,
             is_named ? "" : measure->name, strchr(joint, '(') ? ")" : "");
    return words;
}

struct text summary_zone_name(const struct summary *summary, uint32_t zone)
{
    static const char root[] = "(root)";
    return zone == 0 ? (struct text){root, sizeof root - 1}
                     : profile_zone_name(summary->profile, summary->zones.at[zone].id);
}
