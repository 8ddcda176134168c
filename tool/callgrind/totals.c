#include "callgrind/totals.h"

#include "analysis/shares.h"
#include "profile/arithmetic.h"

#include <stdlib.h>

/* A component is a set of functions that can all reach each other, or one function alone. */
struct function_sums {
    uint64_t outermost_ticks; /* of its outermost level, with all that this calls */
    uint64_t own_ticks;       /* its self cost, and its calls out of its component */
    uint64_t outside_ticks;   /* of the calls to it from outside its component */
    uint64_t inside_ticks;    /* of those from inside */
    /* in the function whose number is the component's */
    uint64_t component_ticks;
    uint32_t component_size;
};

struct totals {
    struct costs *costs;
    struct digraph graph; /* between functions; an arc has only the cost that opens its callee */
    uint32_t *components;
    struct function_sums *sums;
};

static bool add_edge(struct costs *costs, uint32_t caller, uint32_t callee, uint64_t calls,
                     uint64_t ticks)
{
    struct profile_spot edge = {
        .kind = SPOT_EDGE, .zone = callee, .caller = caller, .file = NO_INDEX};
    bool has_ticks = ticks > 0 && costs->selected->column != NO_INDEX;
    bool has_calls = calls > 0 && costs->calls_column != NO_INDEX;
    uint32_t spot = has_ticks || has_calls ? builder_spot(&costs->builder, 0, edge) : NO_INDEX;
    if (has_ticks)
        builder_charge_spot(&costs->builder, 0, spot, costs->selected->column, ticks);
    if (has_calls)
        builder_charge_spot(&costs->builder, 0, spot, costs->calls_column, calls);
    return costs->builder.failure == BUILDER_WORKS;
}

static bool join_levels(struct totals *totals)
{
    const struct costs *costs = totals->costs;
    struct arc_set joined = {0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < costs->arcs.list.count; i++) {
        const struct arc *arc = &costs->arcs.list.at[i];
        struct arc between_functions = {arc->calls, arc_opens_callee(arc) ? arc->ticks : 0,
                                        function_of(arc->from), function_of(arc->to)};
        succeeded = arc_set_add(&joined, between_functions) != NO_INDEX;
    }
    succeeded = succeeded && digraph_build(&totals->graph, &joined, costs->functions.count);
    arc_set_free(&joined);
    return succeeded;
}

static bool crosses_components(const struct totals *totals, uint32_t caller, uint32_t callee)
{
    return totals->components[caller] != totals->components[callee];
}

static void add_to(uint64_t *sum, uint64_t ticks)
{
    *sum = saturating_sum(*sum, ticks);
}

/* A stack can leave a component only once, so a component's own costs never overlap. */
static void add_up_sums(struct totals *totals)
{
    const struct costs *costs = totals->costs;
    struct function_sums *sums = totals->sums;
    for (uint32_t i = 0; i < costs->arcs.list.count; i++) {
        const struct arc *arc = &costs->arcs.list.at[i];
        uint32_t caller = function_of(arc->from);
        uint32_t callee = function_of(arc->to);
        bool crosses = crosses_components(totals, caller, callee);
        if (is_outermost(arc->from) && arc->from != arc->to)
            add_to(&sums[caller].outermost_ticks, arc->ticks);
        if (crosses)
            add_to(&sums[caller].own_ticks, arc->ticks);
        if (arc_opens_callee(arc))
            add_to(crosses ? &sums[callee].outside_ticks : &sums[callee].inside_ticks, arc->ticks);
    }
    for (uint32_t i = 0; i < costs->functions.count; i++) {
        const uint64_t *self_ticks = costs->functions.at[i].self_ticks;
        add_to(&sums[i].outermost_ticks, self_ticks[0]);
        add_to(&sums[i].own_ticks, self_ticks[0] + self_ticks[1]);
        add_to(&sums[totals->components[i]].component_ticks, sums[i].own_ticks);
        sums[totals->components[i]].component_size++;
    }
}

/* Returns whether the total is only an upper bound. */
static bool settle_total(struct totals *totals, uint32_t index)
{
    const struct function_sums *sums = &totals->sums[index];
    const struct function_sums *component = &totals->sums[totals->components[index]];
    struct function *function = &totals->costs->functions.at[index];
    uint64_t most = smaller_of(component->component_ticks, totals->costs->selected->whole);
    function->total_ticks = smaller_of(larger_of(sums->outermost_ticks, sums->own_ticks), most);
    bool may_overlap = !totals->costs->tells_levels || function->has_several_entries;
    return component->component_size > 1 && may_overlap &&
           function->total_ticks > larger_of(sums->own_ticks, sums->outside_ticks);
}

/* Calls from outside the component are outermost for certain, so they are served first. */
static bool add_edges_into(struct totals *totals, uint32_t index)
{
    const struct function_sums *sums = &totals->sums[index];
    struct function *functions = totals->costs->functions.at;
    struct function *callee = &functions[index];
    struct shares outside = {smaller_of(sums->outside_ticks, callee->total_ticks),
                             sums->outside_ticks};
    struct shares inside = {smaller_of(sums->inside_ticks, callee->total_ticks - outside.amount),
                            sums->inside_ticks};
    callee->root_ticks = callee->total_ticks;
    callee->root_calls = 1;
    FOR_EACH_ARC(arc, &totals->graph, INCOMING, index)
    {
        struct shares *shares = crosses_components(totals, arc->from, index) ? &outside : &inside;
        uint64_t ticks = take_share(shares, arc->ticks);
        callee->root_ticks -= ticks;
        callee->root_calls &= arc->from == index;
        if (!add_edge(totals->costs, functions[arc->from].zone, callee->zone, arc->calls, ticks))
            return false;
    }
    return add_edge(totals->costs, NO_INDEX, callee->zone, callee->root_calls, callee->root_ticks);
}

static bool copy_edge(struct costs *costs, uint32_t caller_zone, struct arc arc)
{
    struct function *callee = &costs->functions.at[function_of(arc.to)];
    uint64_t ticks = smaller_of(arc.ticks, costs->selected->whole - callee->total_ticks);
    callee->total_ticks += ticks;
    return add_edge(costs, caller_zone, callee->zone, arc.calls, ticks);
}

/* A file that lapse exported leaves nothing to work out. */
static bool copy_edges(struct costs *costs)
{
    const struct function *functions = costs->functions.at;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < costs->functions.count; i++)
        succeeded = copy_edge(
            costs, NO_INDEX,
            (struct arc){functions[i].root_calls, functions[i].root_ticks, 0, i * LEVELS});
    for (uint32_t i = 0; succeeded && i < costs->arcs.list.count; i++) {
        struct arc arc = costs->arcs.list.at[i];
        succeeded = copy_edge(costs, functions[function_of(arc.from)].zone, arc);
    }
    return succeeded;
}

bool totals_add_edges(struct costs *costs, struct profile_warning *warning)
{
    if (costs->has_edge_totals)
        return copy_edges(costs);
    struct totals totals = {
        .costs = costs, .sums = calloc((size_t)costs->functions.count + 1, sizeof *totals.sums)};
    uint64_t largest_bound = 0;
    bool succeeded = totals.sums && join_levels(&totals) &&
                     (totals.components = digraph_components(&totals.graph));
    if (succeeded)
        add_up_sums(&totals);
    for (uint32_t i = 0; succeeded && i < costs->functions.count; i++) {
        const struct function *function = &costs->functions.at[i];
        bool is_bound = settle_total(&totals, i);
        warning->count += is_bound;
        if (is_bound && function->total_ticks > largest_bound) {
            largest_bound = function->total_ticks;
            warning->zone = function->zone;
        }
        succeeded = add_edges_into(&totals, i);
    }
    digraph_free(&totals.graph);
    free(totals.components);
    free(totals.sums);
    return succeeded;
}
