#include "callgrind/costs.h"

#include <stdlib.h>

struct costs costs_start(struct profile *profile)
{
    struct costs costs = {.builder = builder_start(profile, "callgrind")};
    uint32_t process = builder_add_process(&costs.builder, 0, text_of_string(""));
    builder_add_thread(&costs.builder, process, 0, text_of_string("all"));
    return costs;
}

uint32_t costs_level(struct costs *costs, uint32_t zone, bool is_reentry)
{
    uint32_t *index = index_map_slot(&costs->functions_by_zone, zone);
    if (index && *index == NO_INDEX &&
        ARRAY_APPEND(costs->functions, (struct function){.zone = zone}))
        *index = costs->functions.count - 1;
    costs->tells_levels |= is_reentry;
    return !index || *index == NO_INDEX ? NO_INDEX : *index * LEVELS + is_reentry;
}

uint32_t costs_add_calls(struct costs *costs, struct arc arc, uint32_t callee_clone)
{
    struct function *callee = &costs->functions.at[function_of(arc.to)];
    if (is_outermost(arc.to) && arc.from != arc.to) {
        callee->has_several_entries |= callee->is_entered && callee->entered_clone != callee_clone;
        callee->entered_clone = callee_clone;
        callee->is_entered = true;
    }
    return arc_set_add(&costs->arcs, arc);
}

static uint64_t cost_at(const struct event_costs *event, enum cost_kind kind, uint32_t index)
{
    return index < event->of[kind].count ? event->of[kind].at[index] : 0;
}

void costs_select(struct costs *costs, uint32_t event, uint32_t calls_column)
{
    const struct event_costs *selected = costs->selected = &costs->events.at[event];
    costs->calls_column = calls_column;
    for (uint32_t i = 0; i < costs->functions.count; i++) {
        struct function *function = &costs->functions.at[i];
        for (uint32_t level = 0; level < LEVELS; level++)
            function->self_ticks[level] = cost_at(selected, COST_OF_LEVEL, i * LEVELS + level);
        function->root_ticks = cost_at(selected, COST_FROM_ROOT, i);
        function->total_ticks = 0;
    }
    for (uint32_t i = 0; i < costs->arcs.list.count; i++)
        costs->arcs.list.at[i].ticks = cost_at(selected, COST_OF_ARC, i);
}

void costs_free(struct costs *costs)
{
    for (uint32_t i = 0; i < costs->events.count; i++)
        for (int kind = 0; kind < COST_KINDS; kind++)
            free(costs->events.at[i].of[kind].at);
    free(costs->events.at);
    free(costs->functions.at);
    builder_free(&costs->builder);
    arc_set_free(&costs->arcs);
    index_map_free(&costs->functions_by_zone);
}
