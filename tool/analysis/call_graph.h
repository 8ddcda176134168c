/* Chooses the part of a call graph that is worth drawing. */
#ifndef LAPSE_ANALYSIS_CALL_GRAPH_H
#define LAPSE_ANALYSIS_CALL_GRAPH_H

#include "view/summary.h"

struct drawn_edge {
    const struct summary_edge *edge;
    uint32_t from;    /* the edge's caller, or the nearest zone above it that is drawn */
    uint32_t skipped; /* the zones in between */
};

struct call_graph {
    ARRAY_OF(uint32_t) zones;
    ARRAY_OF(struct drawn_edge) edges;
    uint32_t zones_left_out;
};

/*
 * Keeps at most `limit` zones, each with at least `percent` of the time in zones. Returns false if
 * memory runs out; it must be freed either way.
 */
bool call_graph_prune(struct call_graph *graph, const struct summary *summary, double percent,
                      uint32_t limit);
void call_graph_free(struct call_graph *graph);

#endif
