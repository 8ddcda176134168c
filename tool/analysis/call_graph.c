#include "analysis/call_graph.h"

#include "view/rows.h"

#include <stdlib.h>

struct zone_mark {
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

bool call_graph_prune(struct call_graph *graph, const struct summary *summary, double percent,
                      uint32_t limit)
{
    double smallest = (double)summary->nodes.at[0].figures.total * percent / 100;
    struct zone_mark *marks = calloc(summary->zones.count, sizeof *marks);
    *graph = (struct call_graph){.zones_left_out = 0};
    if (marks)
        mark_chains(summary, marks, smallest, limit);
    /* By total alone, a long chain of callers would crowd out the zone at its end. */
    bool succeeded = marks && add_heaviest(graph, summary, marks, SORT_SELF, smallest, limit / 2) &&
                     add_heaviest(graph, summary, marks, SORT_TOTAL, smallest, limit);
    graph->zones_left_out = summary->zones.count - 1 - graph->zones.count;
    free(marks);
    return succeeded && call_flows_connect(graph, summary, smallest);
}

void call_graph_free(struct call_graph *graph)
{
    free(graph->zones.at);
    free(graph->edges.at);
    free(graph->rests.at);
}
