#include "analysis/stacks.h"

#include <stdlib.h>

bool stacks_next(struct stacks *stacks)
{
    const struct summary *summary = stacks->summary;
    const struct summary_node *nodes = summary->nodes.at;
    bool has_next = ++stacks->node < summary->nodes.count;
    stacks->zones.count = 0;
    for (uint32_t at = stacks->node; has_next && at != 0; at = nodes[at].parent) {
        has_next = ARRAY_APPEND(stacks->zones, summary->zones.at[nodes[at].zone].id);
        stacks->is_out_of_memory = !has_next;
    }
    if (!has_next) {
        free(stacks->zones.at);
        return false;
    }
    ARRAY_REVERSE(stacks->zones, uint32_t);
    stacks->figures = nodes[stacks->node].figures;
    return true;
}
