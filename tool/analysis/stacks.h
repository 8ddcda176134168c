/* A call tree as a list of stacks, one for each node. */
#ifndef LAPSE_ANALYSIS_STACKS_H
#define LAPSE_ANALYSIS_STACKS_H

#include "cli/error.h"
#include "view/report.h"

/* Start it with only a summary. */
struct stacks {
    const struct summary *summary;
    uint32_t node;
    bool is_out_of_memory;
    ARRAY_OF(uint32_t) zones; /* the profile's indexes, the outermost first */
};

/* A chain of N zones has N² / 2 in its stacks, so a small profile can have too many to write. */
bool stacks_check_size(const struct report *report, struct error *error);
/* Moves to the next stack, which may have no self time. After the last, it frees what it holds. */
bool stacks_next(struct stacks *stacks);

#endif
