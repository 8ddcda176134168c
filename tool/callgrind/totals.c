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
    struct ledger *ledger;
    struct digraph graph; /* between functions; an arc has only the cost that opens its callee */
    uint32_t *components;
    struct function_sums *sums;
};

static bool join_levels(struct totals *totals)
{
    const struct ledger *ledger = totals->ledger;
    struct arc_set joined = {0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < ledger->arcs.list.count; i++) {
        const struct arc *arc = &ledger->arcs.list.at[i];
        succeeded =
            arc_set_add(&joined, (struct arc){arc->calls, arc_opens_callee(arc) ? arc->ticks : 0,
                                              function_of(arc->from), function_of(arc->to)});
    }
    succeeded = succeeded && digraph_build(&totals->graph, &joined, ledger->functions.count);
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
    const struct ledger *ledger = totals->ledger;
    struct function_sums *sums = totals->sums;
    for (uint32_t i = 0; i < ledger->arcs.list.count; i++) {
        const struct arc *arc = &ledger->arcs.list.at[i];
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
    for (uint32_t i = 0; i < ledger->functions.count; i++) {
        const uint64_t *self_ticks = ledger->functions.at[i].self_ticks;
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
    struct function *function = &totals->ledger->functions.at[index];
    uint64_t most = smaller_of(component->component_ticks, totals->ledger->elapsed_ticks);
    function->total_ticks = smaller_of(larger_of(sums->outermost_ticks, sums->own_ticks), most);
    bool may_overlap = !totals->ledger->tells_levels || function->has_several_entries;
    return component->component_size > 1 && may_overlap &&
           function->total_ticks > larger_of(sums->own_ticks, sums->outside_ticks);
}

/* Calls from outside the component are outermost for certain, so they are served first. */
static bool add_edges_into(struct totals *totals, uint32_t index)
{
    const struct function_sums *sums = &totals->sums[index];
    struct function *functions = totals->ledger->functions.at;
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
        if (!ledger_add_edge(totals->ledger, functions[arc->from].zone, callee->zone, arc->calls,
                             ticks))
            return false;
    }
    return ledger_add_edge(totals->ledger, NO_INDEX, callee->zone, callee->root_calls,
                           callee->root_ticks);
}

static bool copy_edge(struct ledger *ledger, uint32_t caller_zone, struct arc arc)
{
    struct function *callee = &ledger->functions.at[function_of(arc.to)];
    uint64_t ticks = smaller_of(arc.ticks, ledger->elapsed_ticks - callee->total_ticks);
    callee->total_ticks += ticks;
    return ledger_add_edge(ledger, caller_zone, callee->zone, arc.calls, ticks);
}

/* A file that lapse exported leaves nothing to work out. */
static bool copy_edges(struct ledger *ledger)
{
    const struct function *functions = ledger->functions.at;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < ledger->functions.count; i++)
        succeeded = copy_edge(
            ledger, NO_INDEX,
            (struct arc){functions[i].root_calls, functions[i].root_ticks, 0, i * LEVELS});
    for (uint32_t i = 0; succeeded && i < ledger->arcs.list.count; i++) {
        struct arc arc = ledger->arcs.list.at[i];
        succeeded = copy_edge(ledger, functions[function_of(arc.from)].zone, arc);
    }
    return succeeded;
}

bool totals_add_edges(struct ledger *ledger, struct profile_process *process)
{
    if (ledger->has_edge_totals)
        return copy_edges(ledger);
    struct totals totals = {
        .ledger = ledger, .sums = calloc((size_t)ledger->functions.count + 1, sizeof *totals.sums)};
    struct profile_warning warning = {0, WARNING_TOTAL_ESTIMATED, NO_INDEX, NO_INDEX, 0, 0};
    uint64_t largest_bound = 0;
    bool succeeded = totals.sums && join_levels(&totals) &&
                     (totals.components = digraph_components(&totals.graph));
    if (succeeded)
        add_up_sums(&totals);
    for (uint32_t i = 0; succeeded && i < ledger->functions.count; i++) {
        const struct function *function = &ledger->functions.at[i];
        bool is_bound = settle_total(&totals, i);
        warning.count += is_bound;
        if (is_bound && function->total_ticks > largest_bound) {
            largest_bound = function->total_ticks;
            warning.zone = function->zone;
        }
        succeeded = add_edges_into(&totals, i);
    }
    digraph_free(&totals.graph);
    free(totals.components);
    free(totals.sums);
    return succeeded && (warning.count == 0 || ARRAY_APPEND(process->warnings, warning));
}
