#include "analysis/call_graph.h"

#include "view/rows.h"

#include <stdlib.h>

struct zone_mark {
    const struct summary_edge *main_edge; /* the heaviest into it from another zone */
    double spent; /* in itself and its callees, which with recursion is more than its total */
    bool is_drawn;
    bool only_passes_on; /* nearly all its time is in one callee, so it says little */
};

/* Adds the heaviest zones by one figure, until the graph has `limit`. */
static bool add_heaviest(struct call_graph *graph, const struct summary *summary,
                         struct zone_mark *marks, enum sort_key sort, double smallest,
                         uint32_t limit)
{
    struct rows rows = {{NULL, 0, 0}, 0};
    bool succeeded = rows_build(&rows, summary, &(struct row_query){.sort = sort});
    for (uint32_t i = 0; succeeded && i < rows.list.count && graph->zones.count < limit; i++) {
        const struct row *row = &rows.list.at[i];
        if ((double)row->weight >= smallest && !marks[row->zone].is_drawn &&
            !marks[row->zone].only_passes_on) {
            marks[row->zone].is_drawn = true;
            succeeded = ARRAY_APPEND(graph->zones, row->zone);
        }
    }
    rows_free(&rows);
    return succeeded;
}

/* Where there is no room for all, a chain of callers is drawn as one dotted edge. */
static void mark_chains(const struct summary *summary, struct zone_mark *marks, double smallest,
                        uint32_t limit)
{
    uint32_t wanted = 0;
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        wanted += (double)summary->zones.at[i].figures.total >= smallest;
        marks[i].spent = (double)summary->zones.at[i].figures.self;
    }
    for (uint32_t i = 0; i < summary->edges.count; i++)
        marks[summary->edges.at[i].caller].spent += (double)summary->edges.at[i].figures.total;
    for (uint32_t i = 0; wanted > limit && i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (marks[edge->caller].spent - (double)edge->figures.total < smallest)
            marks[edge->caller].only_passes_on = true;
    }
    for (uint32_t i = 0; i < summary->edges.count; i++)
        if (summary->edges.at[i].caller == 0)
            marks[summary->edges.at[i].callee].only_passes_on = false;
}

/* A call to a zone that is open already has no time of its own, so it is judged by its calls. */
static bool is_worth_drawing(const struct summary *summary, const struct summary_edge *edge,
                             double smallest)
{
    enum { RAREST_RECURSION = 20 };
    if (edge->figures.total > 0 || smallest == 0)
        return (double)edge->figures.total >= smallest;
    return edge->caller == edge->callee ||
           edge->figures.calls * RAREST_RECURSION >= summary->zones.at[edge->callee].figures.calls;
}

/* A zone whose main caller is left out hangs from the nearest zone above it that is drawn. */
static struct drawn_edge bridge_to(const struct summary *summary, const struct zone_mark *marks,
                                   const struct summary_edge *edge)
{
    struct drawn_edge bridge = {edge, edge->caller, 0};
    for (; bridge.from != 0 && !marks[bridge.from].is_drawn; bridge.skipped++) {
        const struct summary_edge *above = marks[bridge.from].main_edge;
        bridge.from = above && bridge.skipped < summary->zones.count ? above->caller : 0;
    }
    return bridge;
}

bool call_graph_prune(struct call_graph *graph, const struct summary *summary, double percent,
                      uint32_t limit)
{
    const struct summary_edge *edges = summary->edges.at;
    double smallest = (double)summary->nodes.at[0].figures.total * percent / 100;
    struct zone_mark *marks = calloc(summary->zones.count, sizeof *marks);
    *graph = (struct call_graph){.zones_left_out = 0};
    if (marks)
        mark_chains(summary, marks, smallest, limit);
    /* By total alone, a long chain of callers would crowd out the zone at its end. */
    bool succeeded = marks && add_heaviest(graph, summary, marks, SORT_SELF, smallest, limit / 2) &&
                     add_heaviest(graph, summary, marks, SORT_TOTAL, smallest, limit);
    graph->zones_left_out = summary->zones.count - 1 - graph->zones.count;
    for (uint32_t i = 0; succeeded && i < summary->edges.count; i++) {
        const struct summary_edge **main_edge = &marks[edges[i].callee].main_edge;
        if (edges[i].caller != edges[i].callee &&
            (!*main_edge || edges[i].figures.total > (*main_edge)->figures.total))
            *main_edge = &edges[i];
    }
    for (uint32_t i = 0; succeeded && i < summary->edges.count; i++) {
        const struct zone_mark *callee = &marks[edges[i].callee];
        bool is_main = callee->main_edge == &edges[i];
        if (!callee->is_drawn || !(is_main || (marks[edges[i].caller].is_drawn &&
                                               is_worth_drawing(summary, &edges[i], smallest))))
            continue;
        struct drawn_edge drawn = bridge_to(summary, marks, &edges[i]);
        succeeded = drawn.from == 0 || ARRAY_APPEND(graph->edges, drawn);
    }
    free(marks);
    return succeeded;
}

void call_graph_free(struct call_graph *graph)
{
    free(graph->zones.at);
    free(graph->edges.at);
}
