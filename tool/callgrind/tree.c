#include "callgrind/tree.h"

#include "analysis/shares.h"
#include "profile/arithmetic.h"

#include <stdlib.h>

/* One path to a level. */
struct branch {
    uint64_t weight; /* its estimated total */
    uint64_t calls;
    uint64_t self_ticks;
    uint32_t parent;
    uint32_t function;
};

/* A level's branches lie together, the heaviest first. There are none until it is placed. */
struct placement {
    uint64_t weight;
    uint32_t first, count;
};

struct tree {
    const struct costs *costs;
    struct digraph graph;
    struct placement *levels;
    ARRAY_OF(struct branch) branches; /* 0 is the root */
    uint64_t lightest;                /* an arc is not split into branches lighter than this */
    uint64_t splits_left;
    bool is_too_large;
};

static int heaviest_branch_first(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;
    int order = compare_numbers(b->weight, a->weight);
    return order ? order : compare_numbers(a->parent, b->parent);
}

/* Hangs the arc under as many of its caller's branches as get enough of it. */
static bool split_arc(struct tree *tree, const struct arc *arc)
{
    const struct placement *caller = &tree->levels[arc->from];
    uint64_t ticks = smaller_of(arc->ticks, caller->weight);
    uint64_t weight = tree->branches.at[caller->first].weight;
    uint32_t count = 1;
    for (; count < caller->count && !tree->is_too_large; count++) {
        uint64_t next = tree->branches.at[caller->first + count].weight;
        if (next == 0 ||
            take_share(&(struct shares){ticks, caller->weight}, next) <= tree->lightest)
            break;
        weight = saturating_sum(weight, next);
        tree->is_too_large = tree->splits_left-- == 0;
    }
    struct shares cost = {ticks, weight};
    struct shares calls = {arc->calls, weight};
    for (uint32_t parent = caller->first; parent < caller->first + count; parent++) {
        uint64_t own = tree->branches.at[parent].weight;
        struct branch branch = {take_share(&cost, own), take_share(&calls, own), 0, parent,
                                function_of(arc->to)};
        if (!ARRAY_APPEND(tree->branches, branch))
            return false;
    }
    return true;
}

static void share_among_branches(struct tree *tree, struct placement *placed, uint64_t self_ticks,
                                 uint64_t calls)
{
    struct branch *branches = &tree->branches.at[placed->first];
    qsort(branches, placed->count, sizeof *branches, heaviest_branch_first);
    for (uint32_t i = 0; i < placed->count; i++)
        placed->weight = saturating_sum(placed->weight, branches[i].weight);
    struct shares self_shares = {self_ticks, placed->weight};
    struct shares call_shares = {calls, placed->weight};
    for (struct branch *branch = branches; branch != branches + placed->count; branch++) {
        branch->self_ticks = take_share(&self_shares, branch->weight);
        branch->calls = saturating_sum(branch->calls, take_share(&call_shares, branch->weight));
    }
}

/* An arc from a level that is not placed yet closes a cycle, and only its calls are kept. */
static bool place_level(struct tree *tree, uint32_t level)
{
    const struct function *function = &tree->costs->functions.at[function_of(level)];
    uint64_t self_ticks = function->self_ticks[level % LEVELS];
    uint64_t cyclic_calls = 0;
    uint32_t first = tree->branches.count;
    bool is_in_use = self_ticks > 0;
    FOR_EACH_ARC(arc, &tree->graph, INCOMING, level)
    {
        is_in_use = true;
        if (tree->levels[arc->from].count == 0)
            cyclic_calls = saturating_sum(cyclic_calls, arc->calls);
        else if (!split_arc(tree, arc))
            return false;
    }
    struct branch top = {.function = function_of(level)};
    if (is_outermost(level))
        top = (struct branch){function->root_ticks, function->root_calls, 0, 0, top.function};
    bool needs_top =
        top.weight > 0 || top.calls > 0 || (is_in_use && tree->branches.count == first);
    if (needs_top && !ARRAY_APPEND(tree->branches, top))
        return false;
    tree->levels[level] = (struct placement){0, first, tree->branches.count - first};
    share_among_branches(tree, &tree->levels[level], self_ticks, cyclic_calls);
    return true;
}

/* Tries coarser and coarser trees until one is small enough; one with no splits always is. */
static bool grow_branches(struct tree *tree, const uint32_t *order)
{
    enum { SPLITS_FOR_EACH_ARC = 64, USUAL_SPLITS = 2048, COARSENING = 4 };
    const uint64_t arc_count = tree->costs->arcs.list.count;
    const uint64_t whole = tree->costs->selected->whole;
    for (tree->lightest = 0;;) {
        tree->branches.count = 1;
        tree->splits_left =
            smaller_of(SPLITS_FOR_EACH_ARC * arc_count, USUAL_SPLITS + arc_count / 4);
        tree->is_too_large = false;
        memset(tree->levels, 0, tree->graph.node_count * sizeof *tree->levels);
        for (uint32_t i = 0; i < tree->graph.node_count && !tree->is_too_large; i++)
            if (!place_level(tree, order[i]))
                return false;
        if (!tree->is_too_large)
            return true;
        tree->lightest = tree->lightest > UINT64_MAX / COARSENING
                             ? UINT64_MAX
                             : larger_of(tree->lightest * COARSENING, (whole >> 20) + 1);
    }
}

static int most_from_root_first(const void *left, const void *right, void *functions)
{
    const uint32_t levels[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    uint64_t ticks[COUNT_OF(levels)];
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        ticks[i] = is_outermost(levels[i])
                       ? ((const struct function *)functions)[function_of(levels[i])].root_ticks
                       : 0;
    int order = compare_numbers(ticks[1], ticks[0]);
    return order ? order : compare_numbers(levels[0], levels[1]);
}

static uint32_t *order_levels(const struct tree *tree)
{
    uint32_t *starts = calloc((size_t)tree->graph.node_count + 1, sizeof *starts);
    if (!starts)
        return NULL;
    for (uint32_t level = 0; level < tree->graph.node_count; level++)
        starts[level] = level;
    qsort_r(starts, tree->graph.node_count, sizeof *starts, most_from_root_first,
            tree->costs->functions.at);
    uint32_t *order = digraph_order(&tree->graph, starts);
    free(starts);
    return order;
}

/* A branch's parent becomes its step, which those below it need. */
static void add_steps(struct tree *tree, struct builder *builder)
{
    const uint32_t column = tree->costs->selected->column;
    const uint32_t calls_column = tree->costs->calls_column;
    for (uint32_t i = 1; i < tree->branches.count; i++) {
        struct branch *branch = &tree->branches.at[i];
        branch->parent = builder_step(builder, 0, tree->branches.at[branch->parent].parent,
                                      tree->costs->functions.at[branch->function].zone, 0);
        if (column != NO_INDEX)
            builder_charge_step(builder, 0, branch->parent, column, branch->self_ticks);
        if (calls_column != NO_INDEX)
            builder_charge_step(
                builder, 0, branch->parent, calls_column,
                smaller_of(branch->calls, UINT64_MAX - builder->sums.at[calls_column]));
    }
}

bool tree_estimate(struct costs *costs)
{
    const uint32_t level_count = costs->functions.count * LEVELS;
    struct tree tree = {.costs = costs,
                        .levels = calloc((size_t)level_count + 1, sizeof *tree.levels)};
    uint32_t *order = NULL;
    bool succeeded = tree.levels && digraph_build(&tree.graph, &costs->arcs, level_count) &&
                     ARRAY_APPEND(tree.branches, (struct branch){.function = NO_INDEX}) &&
                     (order = order_levels(&tree)) && grow_branches(&tree, order);
    if (succeeded)
        add_steps(&tree, &costs->builder);
    free(order);
    free(tree.levels);
    free(tree.branches.at);
    digraph_free(&tree.graph);
    return succeeded;
}
