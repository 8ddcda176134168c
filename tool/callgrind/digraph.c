#include "callgrind/digraph.h"

#include "profile/arithmetic.h"

#include <stdlib.h>

uint32_t arc_set_add(struct arc_set *set, struct arc arc)
{
    uint32_t *index = index_map_slot(&set->by_ends, (uint64_t)arc.from << 32 | arc.to);
    if (index && *index == NO_INDEX &&
        ARRAY_APPEND(set->list, (struct arc){0, 0, arc.from, arc.to}))
        *index = set->list.count - 1;
    if (!index || *index == NO_INDEX)
        return NO_INDEX;
    struct arc *sum = &set->list.at[*index];
    sum->calls = saturating_sum(sum->calls, arc.calls);
    sum->ticks = saturating_sum(sum->ticks, arc.ticks);
    return *index;
}

void arc_set_free(struct arc_set *set)
{
    free(set->list.at);
    index_map_free(&set->by_ends);
}

static uint32_t near_end(const struct arc *arc, enum direction direction)
{
    return direction == OUTGOING ? arc->from : arc->to;
}

static uint32_t far_end(const struct arc *arc, enum direction direction)
{
    return direction == OUTGOING ? arc->to : arc->from;
}

static int heaviest_arc_first(const void *left, const void *right, void *context)
{
    const struct arc *a = left;
    const struct arc *b = right;
    enum direction direction = *(const enum direction *)context;
    int order = compare_numbers(b->ticks, a->ticks);
    return order ? order : compare_numbers(far_end(a, direction), far_end(b, direction));
}

bool digraph_build(struct digraph *graph, const struct arc_set *set, uint32_t node_count)
{
    *graph = (struct digraph){.node_count = node_count};
    for (enum direction direction = OUTGOING; direction < DIRECTIONS; direction++) {
        uint32_t *first = graph->first[direction] = calloc((size_t)node_count + 1, sizeof *first);
        struct arc *arcs = graph->arcs[direction] =
            calloc((size_t)set->list.count + 1, sizeof *arcs);
        if (!first || !arcs)
            return false;
        /* Each node's entry starts at the end of its arcs, and moves back as they are placed. */
        for (uint32_t i = 0; i < set->list.count; i++)
            first[near_end(&set->list.at[i], direction)]++;
        for (uint32_t node = 0; node < node_count; node++)
            first[node + 1] += first[node];
        for (uint32_t i = 0; i < set->list.count; i++)
            arcs[--first[near_end(&set->list.at[i], direction)]] = set->list.at[i];
        for (uint32_t node = 0; node < node_count; node++)
            if (first[node + 1] - first[node] > 1)
                qsort_r(&arcs[first[node]], first[node + 1] - first[node], sizeof *arcs,
                        heaviest_arc_first, &direction);
    }
    return true;
}

void digraph_free(struct digraph *graph)
{
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        free(graph->first[direction]);
        free(graph->arcs[direction]);
    }
}

struct walk {
    uint32_t *order;  /* the node that was left last comes first */
    uint32_t *origin; /* the start from which each node was reached */
};

static struct walk walk_depth_first(const struct digraph *graph, enum direction direction,
                                    const uint32_t *starts)
{
    const uint32_t *first = graph->first[direction];
    const size_t room = (size_t)graph->node_count + 1;
    struct visit {
        uint32_t node, next_arc;
    } *stack = calloc(room, sizeof *stack);
    struct walk walk = {calloc(room, sizeof *walk.order), calloc(room, sizeof *walk.origin)};
    if (!stack || !walk.order || !walk.origin) {
        free(stack);
        free(walk.order);
        free(walk.origin);
        return (struct walk){NULL, NULL};
    }
    memset(walk.origin, 0xff, room * sizeof *walk.origin);
    for (uint32_t i = 0, unplaced = graph->node_count; i < graph->node_count; i++) {
        uint32_t start = starts ? starts[i] : i;
        if (walk.origin[start] != NO_INDEX)
            continue;
        walk.origin[start] = start;
        stack[0] = (struct visit){start, first[start]};
        for (uint32_t depth = 1; depth > 0;) {
            struct visit *top = &stack[depth - 1];
            if (top->next_arc == first[top->node + 1]) {
                walk.order[--unplaced] = stack[--depth].node;
                continue;
            }
            uint32_t next = far_end(&graph->arcs[direction][top->next_arc++], direction);
            if (walk.origin[next] == NO_INDEX) {
                walk.origin[next] = start;
                stack[depth++] = (struct visit){next, first[next]};
            }
        }
    }
    free(stack);
    return walk;
}

uint32_t *digraph_order(const struct digraph *graph, const uint32_t *starts)
{
    struct walk walk = walk_depth_first(graph, OUTGOING, starts);
    free(walk.origin);
    return walk.order;
}

/* Kosaraju's way: taken in this order, a node reaches backward only its own component. */
uint32_t *digraph_components(const struct digraph *graph)
{
    uint32_t *order = digraph_order(graph, NULL);
    if (!order)
        return NULL;
    struct walk walk = walk_depth_first(graph, INCOMING, order);
    free(order);
    free(walk.order);
    return walk.origin;
}
