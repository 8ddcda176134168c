#include "sample/counts/tallies.h"

#include <stdlib.h>

static bool add_calls(struct tallies *tallies, uint32_t thread, struct tally gain)
{
    if (!ARRAY_FILL(tallies->threads, thread + 1) ||
        !ARRAY_FILL(tallies->unplaced, gain.callee + 1))
        return false;
    struct thread_tallies *own = &tallies->threads.at[thread];
    uint32_t *index = index_map_slot(&own->by_ends, (uint64_t)gain.caller << 32 | gain.callee);
    if (!ARRAY_APPEND_IF_NEW(own->list, index, (struct tally){0, gain.caller, gain.callee}))
        return false;
    own->list.at[*index].calls += gain.calls;
    tallies->unplaced.at[gain.callee] +=
        (int64_t)(gain.caller == NO_INDEX ? gain.calls : -gain.calls);
    return true;
}

void tallies_add(struct tallies *tallies, struct counted_zones *zones, struct count count)
{
    const struct plan *plan = count.member->applied.plan;
    const struct planned_counter *all = plan_part(plan, PLAN_COUNTERS);
    struct planned_counter counter = all[count.counter];
    if (counter.kind == COUNTER_TARGET)
        return;
    bool is_import = counter.kind == COUNTER_IMPORT || counter.kind == COUNTER_IMPORT_IN_PART;
    uint32_t callee = is_import ? counted_zones_import(zones, count.family, count.member,
                                                       (const char *)plan_part(plan, PLAN_NAMES) +
                                                           all[counter.callee].callee,
                                                       count.counters[counter.callee])
                                : counted_zones_function(zones, count.member, counter.callee);
    uint32_t caller = counter.kind == COUNTER_START
                          ? NO_INDEX
                          : counted_zones_function(zones, count.member, counter.caller);
    /* The lapse library's functions share one row, which has no calls. */
    const uint32_t own = modules_own_zone(zones->code->modules);
    caller = caller == own ? NO_INDEX : caller;
    if (callee == NO_INDEX || callee == own)
        return;
    /* Going on in a part that the compiler has split off is no new call. */
    bool is_call = caller != callee || is_import || counter.caller == counter.callee ||
                   !counted_zones_is_part(zones, count.member, counter.callee);
    uint64_t calls = is_call ? count.counters[count.counter] : 0;
    bool had_memory = true;
    if (calls > 0 && caller != NO_INDEX)
        had_memory &= add_calls(tallies, count.thread, (struct tally){calls, caller, callee});
    if (counter.kind == COUNTER_START || counter.kind == COUNTER_EDGE)
        had_memory &= add_calls(tallies, count.thread, (struct tally){calls, NO_INDEX, callee});
    if (counter.kind == COUNTER_IMPORT_IN_PART) {
        uint32_t *partial = index_map_slot(&zones->partial_edges, (uint64_t)caller << 32 | callee);
        had_memory &= partial != NULL;
        if (partial)
            *partial = 0;
    }
    builder_has_memory(zones->code->modules->builder, had_memory);
}

struct charger {
    const struct tallies *const *parts;
    const struct counted_zones *zones;
    struct builder *copy;
    uint32_t column;
    ARRAY_OF(bool) is_noted; /* by zone, as unknown */
    uint64_t unknown[UNCOUNTED_REASONS];
};

static void charge(struct charger *charger, uint32_t thread, enum spot_kind kind,
                   struct tally tally)
{
    struct profile_spot spot = {0, kind, tally.callee, tally.caller, NO_INDEX, 0};
    builder_charge_spot(charger->copy, thread, builder_spot(charger->copy, thread, spot),
                        charger->column, tally.calls);
}

static void charge_function(struct charger *charger, uint32_t thread, uint32_t zone, uint64_t calls)
{
    uint32_t reason = counted_zones_reason(charger->zones, zone);
    if (reason == 0) {
        charge(charger, thread, SPOT_ZONE, (struct tally){calls, NO_INDEX, zone});
    } else if (!charger->is_noted.at[zone]) {
        charger->is_noted.at[zone] = true;
        /* Zones, and the rows that lapse adds, are no functions. */
        const struct profile *profile = charger->copy->profile;
        charger->unknown[reason] += profile->zones.at[zone].kind == ZONE_SYMBOL &&
                                    (profile->zones.at[zone].module != NO_INDEX ||
                                     profile_zone_name(profile, zone).bytes[0] != '(');
    }
}

static bool may_have_unplaced_calls(const struct charger *charger, uint32_t zone)
{
    int64_t unplaced = 0;
    for (size_t i = 0; i < 2; i++)
        unplaced +=
            zone < charger->parts[i]->unplaced.count ? charger->parts[i]->unplaced.at[zone] : 0;
    return unplaced > 0 || counted_zones_reason(charger->zones, zone) != 0;
}

/* An edge counts direct calls. It is whole unless the caller may have made others of that callee.
 */
static bool is_edge_whole(const struct charger *charger, struct tally edge)
{
    const struct zone_facts *caller = &charger->zones->facts.at[edge.caller];
    const struct zone_facts *callee = &charger->zones->facts.at[edge.callee];
    if (caller->module->uncounted != 0 ||
        counted_zones_reason(charger->zones, edge.caller) == UNCOUNTED_FILE_GONE ||
        load_relaxed(&charger->zones->code->server->exchange->has_lost_counts))
        return false;
    /* Nothing shows pointer calls into a binary that is not counted, so they are not looked for. */
    bool may_have_others = caller->has_unplaced_calls ||
                           index_map_get(&charger->zones->partial_edges,
                                         (uint64_t)edge.caller << 32 | edge.callee) != NO_INDEX ||
                           (caller->has_pointer_calls && callee->is_planned);
    return !may_have_others || !may_have_unplaced_calls(charger, edge.callee);
}

static void charge_tallies(struct charger *charger, uint32_t thread,
                           const struct thread_tallies *own)
{
    for (uint32_t i = 0; i < own->list.count; i++) {
        struct tally tally = own->list.at[i];
        charge_function(charger, thread, tally.callee, tally.caller == NO_INDEX ? tally.calls : 0);
        if (tally.caller == NO_INDEX)
            continue;
        charge_function(charger, thread, tally.caller, 0);
        tally.calls = is_edge_whole(charger, tally) ? tally.calls : 0;
        charge(charger, thread, SPOT_EDGE, tally);
    }
}

void tallies_charge(const struct tallies *const parts[2], const struct counted_zones *zones,
                    struct builder *copy, uint32_t column)
{
    struct charger charger = {parts, zones, copy, column, {NULL, 0, 0}, {0}};
    builder_has_memory(copy, ARRAY_GROW(charger.is_noted, copy->profile->zones.count + 1));
    for (uint32_t at = 0; copy->failure == BUILDER_WORKS && at < copy->threads.count; at++) {
        for (size_t part = 0; part < 2; part++)
            if (at < parts[part]->threads.count)
                charge_tallies(&charger, at, &parts[part]->threads.at[at]);
        /* A forked child is in functions that it never called. */
        const struct profile_thread *thread = &copy->threads.at[at].thread;
        for (uint32_t i = 1; i < thread->steps.count; i++)
            if (!(thread->steps.at[i].flags & STEP_INLINED))
                charge_function(&charger, at, thread->steps.at[i].zone, 0);
    }
    charger.unknown[UNCOUNTED_FILE_GONE] =
        larger_of(charger.unknown[UNCOUNTED_FILE_GONE], zones->lost_count);
    for (uint32_t reason = 1; reason < UNCOUNTED_REASONS && copy->processes.count > 0; reason++) {
        struct profile_warning warning = {
            charger.unknown[reason], WARNING_CALLS_UNKNOWN, NO_INDEX, NO_INDEX, reason, 0};
        if (warning.count > 0)
            builder_has_memory(copy, ARRAY_APPEND(copy->processes.at[0].warnings, warning));
    }
    free(charger.is_noted.at);
}

void tallies_free(struct tallies *tallies)
{
    for (uint32_t i = 0; i < tallies->threads.count; i++) {
        free(tallies->threads.at[i].list.at);
        index_map_free(&tallies->threads.at[i].by_ends);
    }
    free(tallies->threads.at);
    free(tallies->unplaced.at);
    *tallies = (struct tallies){0};
}
