/* Chooses the part of a call graph that is worth drawing. */
#ifndef LAPSE_ANALYSIS_CALL_GRAPH_H
#define LAPSE_ANALYSIS_CALL_GRAPH_H

#include "analysis/call_flows.h"

/*
 * Keeps at most `limit` zones, each with at least `percent` of the time in zones. Returns false if
 * memory runs out; it must be freed either way.
 */
bool call_graph_prune(struct call_graph *graph, const struct summary *summary, double percent,
                      uint32_t limit);
void call_graph_free(struct call_graph *graph);

#endif
