#include "analysis/stacks.h"

#include "text/quantity.h"

#include <stdlib.h>

bool stacks_check_size(const struct report *report, struct error *error)
{
    enum { MOST_ZONES_IN_STACKS = 250000000 };
    uint64_t zones = 0;
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    for (uint32_t table = 0; table < count; table++) {
        const struct summary *summary = &tables[table].summary;
        uint32_t *depths = calloc(summary->nodes.count + 1, sizeof *depths);
        if (!depths)
            return fail_for_memory(error);
        for (uint32_t node = 1; node < summary->nodes.count; node++)
            zones += depths[node] = depths[summary->nodes.at[node].parent] + 1;
        free(depths);
    }
    if (zones <= MOST_ZONES_IN_STACKS)
        return true;
    fail(error, "the call paths' depths add up to %s, and the limit for this format is %s.",
         quantity_count(zones).text, quantity_count(MOST_ZONES_IN_STACKS).text);
    return advise(error, "Use --format callgrind, which lists calls in place of whole paths.");
}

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
    return true;
}
