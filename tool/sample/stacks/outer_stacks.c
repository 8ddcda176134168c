#include "sample/stacks/outer_stacks.h"

#include <stdlib.h>

static void note(struct outer_stacks *known, uint64_t key, struct outer_stack stack)
{
    uint32_t *index = index_map_slot(&known->stacks_by_seam, key);
    if (index && *index == NO_INDEX && ARRAY_APPEND(known->stacks, stack)) {
        *index = known->stacks.count - 1;
    } else if (index && *index != NO_INDEX) {
        struct outer_stack *old = &known->stacks.at[*index];
        bool has_changed = old->has_changed || old->node != stack.node;
        *old = stack.seen_ns >= old->seen_ns ? stack : *old;
        old->has_changed = has_changed;
    }
}

/* Gives each folded call its node, and returns the last. */
static uint32_t make_nodes(struct outer_stacks *known)
{
    struct folded_call *calls = known->fold.calls.at;
    uint32_t done = known->fold.calls.count;
    while (done > 0 && calls[done - 1].node == NO_INDEX)
        done--;
    uint32_t node = done > 0 ? calls[done - 1].node : NO_INDEX;
    for (; done < known->fold.calls.count && !known->fold.lacks_memory; done++) {
        struct outer_node call = {calls[done].key, node};
        uint32_t *index = index_map_slot(&known->nodes_by_call, (uint64_t)node << 32 | call.point);
        if (index && *index == NO_INDEX && ARRAY_APPEND(known->nodes, call))
            *index = known->nodes.count - 1;
        node = calls[done].node = index ? *index : NO_INDEX;
        known->fold.lacks_memory = node == NO_INDEX;
    }
    return node;
}

static void start_from(struct outer_stacks *known, uint32_t node)
{
    ARRAY_OF(uint32_t) points = {0};
    fold_restart(&known->fold);
    for (; node != NO_INDEX; node = known->nodes.at[node].caller)
        known->fold.lacks_memory |= !ARRAY_APPEND(points, known->nodes.at[node].point);
    while (points.count > 0)
        fold_enter(&known->fold, points.at[--points.count]);
    free(points.at);
}

void outer_stacks_remember(struct outer_stacks *known, const struct stack_part *part,
                           struct outer_stack outside)
{
    start_from(known, outside.node);
    uint32_t depth = part->points.count;
    for (uint32_t i = part->seams.count; i-- > 0;) {
        const struct seam *seam = &part->seams.at[i];
        while (depth > seam->depth + 1)
            fold_enter(&known->fold, part->points.at[--depth]);
        struct outer_stack stack = {outside.seen_ns, make_nodes(known), false};
        if (known->fold.lacks_memory)
            return;
        note(known, seam->place, stack);
        if (seam->contents != 0)
            note(known, seam->place ^ seam->contents, stack);
    }
}

static const struct outer_stack *find(const struct outer_stacks *known, uint64_t key)
{
    uint32_t index = index_map_get(&known->stacks_by_seam, key);
    return index == NO_INDEX ? NULL : &known->stacks.at[index];
}

bool outer_stacks_recall(const struct outer_stacks *known, const struct seam *seam,
                         uint64_t time_ns, struct outer_stack *found)
{
    enum { TRUSTED_FOR_NS = 250000000 };
    const struct outer_stack *latest = find(known, seam->place);
    const struct outer_stack *alike =
        seam->contents != 0 ? find(known, seam->place ^ seam->contents) : NULL;
    /* Contents that have always had the same callers say more than a later look at other ones. */
    bool is_settled = alike && !alike->has_changed;
    if (!is_settled && (!latest || latest->seen_ns + TRUSTED_FOR_NS < time_ns))
        return false;
    *found = is_settled ? *alike : *latest;
    /* Others were seen there since, which does not make it worth looking again. */
    if (is_settled && latest && latest->seen_ns > found->seen_ns)
        found->seen_ns = latest->seen_ns;
    return true;
}

void outer_stacks_limit(struct outer_stacks *known)
{
    enum { MOST_KEPT = 1 << 16 };
    if (known->stacks.count > MOST_KEPT || known->nodes.count > MOST_KEPT) {
        outer_stacks_free(known);
        *known = (struct outer_stacks){0};
    }
}

void outer_stacks_free(struct outer_stacks *known)
{
    free(known->stacks.at);
    free(known->nodes.at);
    index_map_free(&known->stacks_by_seam);
    index_map_free(&known->nodes_by_call);
    fold_free(&known->fold);
}
