/* Joins a graph's zones, so that it shows where each one's time came from and where it went. */
#ifndef LAPSE_ANALYSIS_CALL_FLOWS_H
#define LAPSE_ANALYSIS_CALL_FLOWS_H

#include "analysis/call_graph.h"

/* Adds the edges and the rests to a graph that has its zones. Most edges with less time than
 * `smallest` go into the rests. Returns false if memory runs out. */
bool call_flows_connect(struct call_graph *graph, const struct summary *summary, double smallest);

#endif
