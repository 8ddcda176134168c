/*
 * Remembers what was seen outside certain frames, so that a sample which holds only the inner end
 * of its stack can be joined to the rest. Such a frame is a seam, and is known by its process, its
 * address and its function.
 */
#ifndef LAPSE_STACKS_OUTER_STACKS_H
#define LAPSE_STACKS_OUTER_STACKS_H

#include "sample/stacks/fold.h"

struct seam {
    uint64_t place;    /* a hash of the three */
    uint64_t contents; /* a hash of the bytes just inside it, or 0; callers often differ in these */
    uint32_t depth;    /* how many of the points that it comes with lie inside it */
};

/* The calls outside a seam. */
struct outer_stack {
    uint64_t seen_ns;
    uint32_t node;    /* the innermost, or NO_INDEX if there are none */
    bool has_changed; /* other calls were once seen there */
};

/* A call, and the way to those outside it. Recursion is folded. */
struct outer_node {
    uint32_t point, caller;
};

struct stack_part {
    ARRAY_OF(uint32_t) points;   /* the innermost first */
    ARRAY_OF(struct seam) seams; /* likewise */
};

struct outer_stacks {
    ARRAY_OF(struct outer_stack) stacks;
    ARRAY_OF(struct outer_node) nodes;
    struct index_map stacks_by_seam, nodes_by_call;
    struct fold fold;
};

/* Notes each seam of a part that lies just inside `outside`. */
void outer_stacks_remember(struct outer_stacks *known, const struct stack_part *part,
                           struct outer_stack outside);
/* Returns false if nothing was seen there that can be trusted for a sample of that time. */
bool outer_stacks_recall(const struct outer_stacks *known, const struct seam *seam,
                         uint64_t time_ns, struct outer_stack *found);
/* Forgets everything once there is much. No node outlasts this. */
void outer_stacks_limit(struct outer_stacks *known);
void outer_stacks_free(struct outer_stacks *known);

#endif
