/* Joins a graph's zones, so that it shows where each one's time came from and where it went. */
#ifndef LAPSE_ANALYSIS_CALL_FLOWS_H
#define LAPSE_ANALYSIS_CALL_FLOWS_H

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

/* Adds the edges and the rests to a graph that has its zones. Most edges with less time than
 * `smallest` go into the rests. Returns false if memory runs out. */
bool call_flows_connect(struct call_graph *graph, const struct summary *summary, double smallest);

#endif
