#include "callgrind/ledger.h"

#include "callgrind/totals.h"
#include "callgrind/tree.h"
#include "profile/arithmetic.h"

#include <stdlib.h>

uint32_t ledger_level(struct ledger *ledger, uint32_t zone, bool is_reentry)
{
    uint32_t *index = index_map_slot(&ledger->functions_by_zone, zone);
    if (index && *index == NO_INDEX &&
        ARRAY_APPEND(ledger->functions, (struct function){.zone = zone}))
        *index = ledger->functions.count - 1;
    ledger->tells_levels |= is_reentry;
    return !index || *index == NO_INDEX ? NO_INDEX : *index * LEVELS + is_reentry;
}

bool ledger_add_calls(struct ledger *ledger, struct arc arc, uint32_t callee_clone)
{
    struct function *callee = &ledger->functions.at[function_of(arc.to)];
    if (is_outermost(arc.to) && arc.from != arc.to) {
        callee->has_several_entries |= callee->is_entered && callee->entered_clone != callee_clone;
        callee->entered_clone = callee_clone;
        callee->is_entered = true;
    }
    return arc_set_add(&ledger->arcs, arc);
}

void ledger_add_root_calls(struct ledger *ledger, struct arc arc)
{
    struct function *callee = &ledger->functions.at[function_of(arc.to)];
    callee->root_calls = saturating_sum(callee->root_calls, arc.calls);
    callee->root_ticks = saturating_sum(callee->root_ticks, arc.ticks);
}

struct ledger ledger_start(struct profile *profile)
{
    struct ledger ledger = {.command = NO_INDEX, .builder = builder_start(profile, "callgrind")};
    struct builder *builder = &ledger.builder;
    builder_add_measure(builder, text_of_string("event"), "",
                        (struct measure){.known = KNOWN_ON_EDGES | KNOWN_ON_LINES});
    builder_add_measure(builder, text_of_string(CALLS_NAME), CALLS_NAME,
                        (struct measure){.known = KNOWN_ON_EDGES, .is_repeatable = true});
    builder_add_thread(builder, builder_add_process(builder, 0, text_of_string("")), 0,
                       text_of_string("all"));
    return ledger;
}

bool ledger_add_edge(struct ledger *ledger, uint32_t caller, uint32_t callee, uint64_t calls,
                     uint64_t ticks)
{
    struct profile_spot edge = {
        .kind = SPOT_EDGE, .zone = callee, .caller = caller, .file = NO_INDEX};
    if (calls == 0 && ticks == 0)
        return true;
    uint32_t spot = builder_spot(&ledger->builder, 0, edge);
    builder_charge_spot(&ledger->builder, 0, spot, EVENT_COLUMN, ticks);
    builder_charge_spot(&ledger->builder, 0, spot, CALLS_COLUMN, calls);
    return ledger->builder.failure == BUILDER_WORKS;
}

/* In a cycle, one line's calls can lie inside each other. */
static void limit_lines_to_totals(const struct ledger *ledger, struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->spots.count; i++) {
        uint32_t function = index_map_get(&ledger->functions_by_zone, thread->spots.at[i].zone);
        uint64_t *ticks = &spot_figures(thread, i)[EVENT_COLUMN];
        if (thread->spots.at[i].kind != SPOT_EDGE)
            *ticks = smaller_of(*ticks, ledger->functions.at[function].total_ticks);
    }
}

bool ledger_add_process(struct ledger *ledger, const char *label, struct error *error)
{
    struct builder *builder = &ledger->builder;
    if (builder->failure == BUILDER_WORKS) {
        struct profile_process *process = builder->processes.at;
        struct profile_warning cut = {1, WARNING_INCOMPLETE_FILE, NO_INDEX, NO_INDEX, 0, 0};
        process->facts.pid = builder->threads.at[0].thread.tid = ledger->pid;
        process->command = ledger->command == NO_INDEX ? process->command : ledger->command;
        if ((ledger->is_incomplete && !ARRAY_APPEND(process->warnings, cut)) ||
            !totals_add_edges(ledger, process) || !tree_estimate(ledger))
            return fail_for_memory(error);
        limit_lines_to_totals(ledger, &builder->threads.at[0].thread);
        builder_charge_step(builder, 0, 0, EVENT_COLUMN,
                            ledger->elapsed_ticks - builder->sums.at[EVENT_COLUMN]);
    }
    bool succeeded = builder_finish(builder, label, error);
    *builder = (struct builder){0};
    return succeeded;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->functions.at);
    builder_free(&ledger->builder);
    arc_set_free(&ledger->arcs);
    index_map_free(&ledger->functions_by_zone);
}
