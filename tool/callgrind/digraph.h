/* Calls as a directed graph, and the walks over it. None of them recurses. */
#ifndef LAPSE_CALLGRIND_DIGRAPH_H
#define LAPSE_CALLGRIND_DIGRAPH_H

#include "profile/containers.h"

struct arc {
    uint64_t calls;
    uint64_t ticks;
    uint32_t from, to;
};

/* Zero is an empty set. */
struct arc_set {
    ARRAY_OF(struct arc) list;
    struct index_map by_ends;
};

/* Adds its figures to those of the arc with the same ends. Returns that arc's index, or NO_INDEX
 * without memory. */
uint32_t arc_set_add(struct arc_set *set, struct arc arc);
void arc_set_free(struct arc_set *set);

enum direction { OUTGOING, INCOMING, DIRECTIONS };

/* Node n has arcs[direction][i] for i from first[direction][n] up to first[direction][n + 1]. The
 * heaviest comes first. */
struct digraph {
    uint32_t node_count;
    uint32_t *first[DIRECTIONS];
    struct arc *arcs[DIRECTIONS];
};

/* It must be freed whether or not there was memory. */
bool digraph_build(struct digraph *graph, const struct arc_set *set, uint32_t node_count);
void digraph_free(struct digraph *graph);

/* Each of these returns a number for each node, to be freed, or NULL without memory. */

/* The nodes with callers before callees, but for the arcs that close a cycle. Cycles are entered
 * from the nodes that come early in `starts`, which lists them all; NULL is by their numbers. */
uint32_t *digraph_order(const struct digraph *graph, const uint32_t *starts);
/* Nodes that can reach each other get one number, which is that of one of them. */
uint32_t *digraph_components(const struct digraph *graph);

#define FOR_EACH_ARC(name, graph, direction, node)                                                 \
    for (const struct arc *name = (graph)->arcs[direction] + (graph)->first[direction][node];      \
         name != (graph)->arcs[direction] + (graph)->first[direction][(node) + 1]; name++)

#endif
