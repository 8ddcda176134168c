#include "view/counts.h"

#include <stdlib.h>

/* What the threads so far say of one of the summary's zones. */
struct zone_count {
    const struct profile_thread *last_counted_in;
    bool is_missed; /* a thread ran it without counting it */
};

struct count_adder {
    struct summary *summary;
    ARRAY_OF(struct zone_count) zones;
};

/* Returns NULL if memory runs out. */
static struct zone_count *count_of_zone(struct count_adder *adder, uint32_t zone)
{
    if (ARRAY_FILL(adder->zones, zone + 1))
        return &adder->zones.at[zone];
    adder->summary->is_out_of_memory = true;
    return NULL;
}

static void add_zone_count(struct count_adder *adder, const struct profile_thread *thread,
                           uint32_t id, uint64_t calls)
{
    uint32_t zone = summary_zone_for(adder->summary, id);
    struct figures *figures = &adder->summary->zones.at[zone].figures;
    figures->calls = saturating_sum(figures->calls, calls);
    figures->has_run |= calls > 0;
    struct zone_count *count = count_of_zone(adder, zone);
    if (count)
        count->last_counted_in = thread;
}

static uint32_t expect_zone_count(struct count_adder *adder, const struct profile_thread *thread,
                                  uint32_t id)
{
    uint32_t zone = summary_zone_for(adder->summary, id);
    struct zone_count *count = count_of_zone(adder, zone);
    if (count)
        count->is_missed |= count->last_counted_in != thread;
    return zone;
}

static void add_edge_count(struct count_adder *adder, const struct profile_thread *thread,
                           const struct profile_spot *spot, uint64_t calls)
{
    struct summary *summary = adder->summary;
    uint32_t caller = summary_zone_for(summary, spot->caller);
    uint32_t callee = expect_zone_count(adder, thread, spot->zone);
    uint32_t known_edges = summary->edges.count;
    uint32_t index = summary_edge_for(summary, caller, callee);
    if (index == NO_INDEX)
        return;
    struct summary_edge *edge = &summary->edges.at[index];
    edge->is_on_no_path |= index == known_edges && caller != callee;
    edge->figures.calls = saturating_sum(edge->figures.calls, calls);
    edge->figures.lacks_calls |= calls == 0;
    edge->figures.has_run = summary->zones.at[callee].figures.has_run = true;
    summary->zones.at[caller].figures.has_run = summary->zones.at[caller].has_children = true;
}

static void add_thread_counts(struct count_adder *adder, const struct profile_thread *thread,
                              uint32_t column)
{
    const struct profile_spot *spots = thread->spots.at;
    for (uint32_t i = 0; i < thread->spots.count; i++)
        if (spots[i].kind == SPOT_ZONE)
            add_zone_count(adder, thread, spots[i].zone, spot_figures(thread, i)[column]);
    for (uint32_t i = 0; i < thread->spots.count; i++)
        if (spots[i].kind == SPOT_EDGE)
            add_edge_count(adder, thread, &spots[i], spot_figures(thread, i)[column]);
    for (uint32_t i = 1; i < thread->steps.count; i++)
        if (thread->steps.at[i].is_used && !(thread->steps.at[i].flags & STEP_INLINED))
            expect_zone_count(adder, thread, thread->steps.at[i].zone);
}

/* A call back to an open zone has no edge until it is counted, though a path does take it. */
static void find_edges_back(struct summary *summary)
{
    const struct summary_node *nodes = summary->nodes.at;
    for (uint32_t i = 1; i < summary->nodes.count; i++) {
        uint64_t ends = (uint64_t)nodes[nodes[i].parent].zone << 32 | nodes[i].zone;
        uint32_t edge =
            nodes[i].is_outermost ? NO_INDEX : index_map_get(&summary->edges_by_ends, ends);
        if (edge != NO_INDEX)
            summary->edges.at[edge].is_on_no_path = false;
    }
}

/* A part of a sum must not pass for the whole. */
static void forget_calls_if(struct figures *figures, bool are_unknown)
{
    figures->lacks_calls |= are_unknown;
    figures->calls = figures->lacks_calls ? 0 : figures->calls;
}

static void forget_unknown_calls(const struct count_adder *adder, bool is_all_unknown)
{
    struct summary *summary = adder->summary;
    for (uint32_t i = 0; i < summary->zones.count; i++) {
        struct summary_zone *zone = &summary->zones.at[i];
        const struct zone_count *count = &adder->zones.at[i];
        forget_calls_if(&zone->figures, is_all_unknown || count->is_missed ||
                                            !count->last_counted_in ||
                                            (zone->is_inlined && zone->figures.calls == 0));
    }
    for (uint32_t i = 0; i < summary->edges.count; i++)
        forget_calls_if(&summary->edges.at[i].figures,
                        is_all_unknown || !summary->edges.at[i].figures.has_run);
    for (uint32_t i = 0; i < summary->nodes.count; i++)
        forget_calls_if(&summary->nodes.at[i].figures, true);
}

void counts_fill(struct summary *summary, uint32_t first, uint32_t count)
{
    const struct profile *profile = summary->profile;
    struct count_adder adder = {.summary = summary};
    bool has_uncounted_thread = false;
    for (uint32_t i = first; i < first + count && !summary->is_out_of_memory; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        uint32_t column = measure_column_in_part(&profile->processes.at[thread->process]);
        /* It may have called anything between its samples. */
        has_uncounted_thread |= column == NO_INDEX;
        if (column == NO_INDEX)
            continue;
        summary->has_calls = summary->has_calls_in_part = true;
        add_thread_counts(&adder, thread, column);
    }
    if (summary->has_calls_in_part && count_of_zone(&adder, summary->zones.count - 1)) {
        find_edges_back(summary);
        forget_unknown_calls(&adder, has_uncounted_thread);
    }
    free(adder.zones.at);
}

void counts_show(struct summary *summary, uint32_t first, uint32_t count)
{
    counts_fill(summary, first, count);
    for (uint32_t i = 0; i < summary->edges.count; i++)
        summary->edges.at[i].figures.total = summary->edges.at[i].figures.calls;
    for (uint32_t zone = 1; zone < summary->zones.count; zone++) {
        struct figures *figures = &summary->zones.at[zone].figures;
        uint32_t node = summary_child_for(summary, 0, zone);
        figures->self = figures->total = figures->calls;
        summary->nodes.at[node].figures =
            (struct figures){.self = figures->calls, .total = figures->calls, .lacks_calls = true};
        summary->nodes.at[node].is_outermost = true;
        summary->whole = saturating_sum(summary->whole, figures->calls);
    }
    summary->nodes.at[0].figures.total = summary->whole;
}
