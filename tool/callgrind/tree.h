/* Estimates call paths from edges, by sharing each function's cost among its callers' paths. */
#ifndef LAPSE_CALLGRIND_TREE_H
#define LAPSE_CALLGRIND_TREE_H

#include "callgrind/costs.h"

/* Adds the selected event's steps, after totals_add_edges. A function's steps add up to its self
 * cost and its calls, and there are not many more steps than arcs. Returns false without memory. */
bool tree_estimate(struct costs *costs);

#endif
