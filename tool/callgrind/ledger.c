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

static int by_place(const void *left, const void *right)
{
    const struct profile_cost *a = left;
    const struct profile_cost *b = right;
    int order = compare_numbers(a->zone, b->zone);
    order = order ? order : compare_numbers(a->address, b->address);
    order = order ? order : compare_numbers(a->file, b->file);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->is_of_call, b->is_of_call);
}

bool ledger_add_cost(struct ledger *ledger, struct profile_cost cost)
{
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    uint64_t hash = (cost.address * odd + ((uint64_t)cost.zone << 32 | cost.file)) * odd;
    for (hash = (hash + ((uint64_t)cost.line << 1 | cost.is_of_call)) * odd;; hash++) {
        uint32_t *index = index_map_slot(&ledger->costs_by_place, hash);
        if (!index)
            return false;
        if (*index == NO_INDEX) {
            *index = ledger->costs.count;
            return ARRAY_APPEND(ledger->costs, cost);
        }
        struct profile_cost *known = &ledger->costs.at[*index];
        if (by_place(known, &cost) == 0) {
            known->ticks = saturating_sum(known->ticks, cost.ticks);
            return true;
        }
    }
}

/* In a cycle, one line's calls can lie inside each other. */
static void hand_over_costs(struct ledger *ledger, struct profile_process *process)
{
    for (uint32_t i = 0; i < ledger->costs.count; i++) {
        struct profile_cost *cost = &ledger->costs.at[i];
        uint32_t function = index_map_get(&ledger->functions_by_zone, cost->zone);
        cost->ticks = smaller_of(cost->ticks, ledger->functions.at[function].total_ticks);
    }
    if (ledger->costs.count > 0)
        qsort(ledger->costs.at, ledger->costs.count, sizeof *ledger->costs.at, by_place);
    process->costs.at = ledger->costs.at;
    process->costs.count = process->costs.capacity = ledger->costs.count;
    ledger->costs.at = NULL;
}

bool ledger_add_process(struct ledger *ledger, struct profile *profile, const char *unit)
{
    uint32_t no_text = profile_add_text(profile, "", 0);
    uint32_t thread_name = profile_add_text(profile, "all", strlen("all"));
    struct profile_process *process =
        no_text == NO_INDEX || thread_name == NO_INDEX ? NULL : ARRAY_ADD(profile->processes);
    if (!process)
        return false;
    *process =
        (struct profile_process){.facts = {.pid = ledger->pid,
                                           .clock = CLOCK_KIND_CALLGRIND,
                                           .wanted_clock = CLOCK_KIND_CALLGRIND},
                                 .elapsed_ticks = ledger->elapsed_ticks,
                                 .command = ledger->command == NO_INDEX ? no_text : ledger->command,
                                 .state = PROCESS_EXITED,
                                 .first_thread = profile->threads.count};
    memcpy(process->facts.unit, unit, strnlen(unit, sizeof process->facts.unit - 1));
    profile_clean_unit(&process->facts);
    struct profile_thread *thread = ARRAY_ADD(profile->threads);
    if (!thread)
        return false;
    process->thread_count = 1;
    *thread = (struct profile_thread){.process = profile->processes.count - 1,
                                      .tid = ledger->pid,
                                      .thread_count = 1,
                                      .name = thread_name,
                                      .has_ended = true};
    struct profile_warning cut = {1, WARNING_INCOMPLETE_FILE, NO_INDEX, NO_INDEX, 0, 0};
    if ((ledger->is_incomplete && !ARRAY_APPEND(process->warnings, cut)) ||
        !totals_add_edges(ledger, process) || !tree_estimate(ledger, thread))
        return false;
    hand_over_costs(ledger, process);
    return true;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->functions.at);
    free(ledger->costs.at);
    arc_set_free(&ledger->arcs);
    index_map_free(&ledger->functions_by_zone);
    index_map_free(&ledger->costs_by_place);
}
