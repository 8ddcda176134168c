#include "analysis/diff_runs.h"

#include <string.h>

/* Two builds may lie in different folders. */
static uint64_t binary_key(const struct profile *profile, uint32_t zone)
{
    uint32_t module = profile->zones.at[zone].module;
    const char *name = module == NO_INDEX ? "" : basename(profile->texts.at[module].bytes);
    return hash_bytes(0, name, strlen(name));
}

static bool lost_whole_programs(const struct profile *profile)
{
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->warnings.count; i++)
            if (process->warnings.at[i].code == WARNING_CALLS_UNKNOWN &&
                (process->warnings.at[i].line == UNCOUNTED_OUT_OF_REACH ||
                 process->warnings.at[i].line == UNCOUNTED_REFUSED))
                return true;
    }
    return false;
}

/* A zone without a count of its own gets the sum of its counted edges for a self, or NO_FIGURE. */
static void add_up_edges(struct diff_run *run, const struct summary *summary)
{
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        struct figures *callee = &run->zones.at[summary->zones.at[edge->callee].id];
        if (callee->lacks_calls)
            callee->self = saturating_sum(
                callee->self, edge->figures.lacks_calls ? NO_FIGURE : edge->figures.calls);
    }
}

bool diff_run_note_counts(struct diff_run *run, const struct summary *summary)
{
    if (!summary->has_calls_in_part)
        return true;
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        const struct summary_zone *zone = &summary->zones.at[i];
        uint32_t *is_counted =
            index_map_slot(&run->counted_binaries, binary_key(summary->profile, zone->id));
        if (!is_counted)
            return false;
        *is_counted = *is_counted == true || !zone->figures.lacks_calls;
        run->counted_calls = saturating_sum(run->counted_calls, zone->figures.calls);
    }
    run->may_hide_any_call = run->counted_calls == 0 || lost_whole_programs(summary->profile);
    if (summary_shows_counts(summary))
        add_up_edges(run, summary);
    return true;
}

/* A function that a run does not mention had no calls only if counters would have seen them. */
static void doubt_absence(struct diff_run *run, uint32_t zone, uint64_t binary, bool compares_calls)
{
    struct figures *figures = &run->zones.at[zone];
    uint32_t is_counted = index_map_get(&run->counted_binaries, binary);
    if (!diff_run_has_seen(figures) && is_counted != true)
        figures->lacks_calls = is_counted == false || run->may_hide_any_call;
    if (compares_calls && figures->lacks_calls && figures->self == 0 && run->may_hide_any_call)
        figures->self = NO_FIGURE;
}

/* All that a run knows of the function's calls, which may be only those on its edges. */
static uint64_t calls_seen(const struct figures *figures)
{
    return !figures->lacks_calls ? figures->calls : figures->self == NO_FIGURE ? 0 : figures->self;
}

static uint32_t run_count(const diff_runs *sides)
{
    return sides[SIDE_BEFORE].count + sides[SIDE_AFTER].count;
}

static struct diff_run *run_at(const diff_runs *sides, uint32_t index)
{
    uint32_t before = sides[SIDE_BEFORE].count;
    return index < before ? &sides[SIDE_BEFORE].at[index] : &sides[SIDE_AFTER].at[index - before];
}

/* A whole count and a sum of edges are of different callers, so they are never compared. */
static enum count_kind kind_of_count(const diff_runs *sides, uint32_t zone)
{
    bool any_lacks = false;
    bool any_whole = false;
    bool any_unknown = false;
    bool any_calls = false;
    bool is_large = false;
    for (uint32_t i = 0; i < run_count(sides); i++) {
        const struct diff_run *run = run_at(sides, i);
        const struct figures *figures = &run->zones.at[zone];
        uint64_t calls = calls_seen(figures);
        any_lacks |= figures->lacks_calls;
        any_whole |= figures->calls > 0;
        any_unknown |= figures->lacks_calls && figures->self == NO_FIGURE;
        any_calls |= calls > 0;
        is_large |= calls > 0 && (double)calls >= DIFF_LARGE_SHARE * (double)run->counted_calls;
    }
    if (!any_lacks)
        return COUNT_WHOLE;
    if (any_calls && !any_whole && !any_unknown)
        return COUNT_ON_EDGES;
    return is_large ? COUNT_LOST : COUNT_UNKNOWN;
}

static enum count_kind keep_comparable_calls(const diff_runs *sides, uint32_t zone)
{
    enum count_kind kind = kind_of_count(sides, zone);
    for (uint32_t i = 0; i < run_count(sides); i++) {
        struct diff_run *run = run_at(sides, i);
        struct figures *figures = &run->zones.at[zone];
        figures->self = figures->total = count_is_comparable(kind) ? calls_seen(figures) : 0;
        run->in_zones = saturating_sum(run->in_zones, figures->self);
    }
    return kind;
}

enum count_kind diff_runs_settle_calls(const diff_runs sides[SIDES], const struct profile *profile,
                                       uint32_t zone, bool compares_calls)
{
    bool is_in_any = false;
    for (uint32_t i = 0; i < run_count(sides); i++)
        is_in_any |= diff_run_has_seen(&run_at(sides, i)->zones.at[zone]);
    uint64_t binary = binary_key(profile, zone);
    for (uint32_t i = 0; is_in_any && i < run_count(sides); i++)
        doubt_absence(run_at(sides, i), zone, binary, compares_calls);
    return compares_calls ? keep_comparable_calls(sides, zone) : COUNT_WHOLE;
}
