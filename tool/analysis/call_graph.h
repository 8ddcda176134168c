/* The part of a call graph that is worth drawing: where its zones' time came from, and went. */
#ifndef LAPSE_ANALYSIS_CALL_GRAPH_H
#define LAPSE_ANALYSIS_CALL_GRAPH_H

#include "view/summary.h"

enum edge_kind {
    EDGE_DIRECT,
    EDGE_INDIRECT, /* through zones that are not drawn */
    EDGE_BACK,     /* to a zone that was open already, whose total has this time anyway */
};

struct drawn_edge {
    uint64_t time;
    uint64_t calls; /* 0 if they are not known, or another edge has them */
    uint32_t from, to;
    uint32_t skipped; /* the zones in between, on the heaviest path */
    enum edge_kind kind;
};

enum rest_side { REST_OF_CALLERS, REST_OF_CALLEES, REST_SIDES };

/* A zone's callers or callees whose time no edge shows. */
struct drawn_rest {
    uint64_t time;
    uint32_t zone;
    uint32_t heaviest;
    uint32_t count;
    enum rest_side side;
};

struct call_graph {
    ARRAY_OF(uint32_t) zones;
    ARRAY_OF(struct drawn_edge) edges;
    ARRAY_OF(struct drawn_rest) rests;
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
