#include "analysis/measure_sums.h"

#include <stdlib.h>

/* Most programs count no bytes, and a sum of nothing would take as long as any other. */
static bool has_any(const struct profile *profile, uint32_t first, uint32_t count,
                    const struct measure *measure)
{
    for (uint32_t i = first; i < first + count; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        uint32_t column = measure_column(&profile->processes.at[thread->process], measure->name);
        if (column != NO_INDEX &&
            (thread->spots.count > 0 || profile_thread_sum(thread, column) > 0))
            return true;
    }
    return false;
}

/* Every summary has the calls of its paths already. */
static bool copy_calls(struct summary *calls, const struct summary *shown,
                       const struct measure *measure)
{
    *calls = (struct summary){.measure = *measure, .parts = 1};
    if (!ARRAY_FILL(calls->zones, shown->zones.count) ||
        !ARRAY_FILL(calls->nodes, shown->nodes.count))
        return false;
    for (uint32_t i = 0; i < shown->zones.count; i++)
        calls->zones.at[i].id = shown->zones.at[i].id;
    for (uint32_t i = 0; i < shown->nodes.count; i++) {
        struct summary_node *node = &calls->nodes.at[i];
        *node = shown->nodes.at[i];
        node->figures = (struct figures){.self = node->figures.calls};
        measure_combine(measure, &calls->nodes.at[0].figures.total, node->figures.self);
    }
    return true;
}

bool measure_sums_build(measure_sums *sums, const struct report_table *table, bool wants_calls)
{
    const struct profile *profile = table->summary.profile;
    uint32_t first = table->thread ? (uint32_t)(table->thread - profile->threads.at) : 0;
    uint32_t count = table->thread ? 1 : profile->threads.count;
    *sums = (measure_sums){NULL, 0, 0};
    bool succeeded = ARRAY_APPEND(*sums, table->summary);
    for (uint32_t i = 0; succeeded && i < profile->processes.at[0].measures.count; i++) {
        const struct measure *measure = &profile->processes.at[0].measures.at[i];
        bool is_calls = strcmp(measure->name, CALLS_NAME) == 0;
        if (measure->is_maximum || strcmp(measure->name, table->summary.measure.name) == 0 ||
            (is_calls && !wants_calls))
            continue;
        /* The sums stand side by side on each path, and calls that are known in part have none. */
        if ((measure->known | table->summary.measure.known) & KNOWN_IN_PART)
            continue;
        const struct profile showing = profile_showing(profile, measure->name);
        struct summary *summary = ARRAY_ADD(*sums);
        uint32_t summed = has_any(profile, first, count, measure) ? count : 0;
        succeeded = summary && (is_calls ? copy_calls(summary, &table->summary, measure)
                                         : summary_build_part(summary, &showing, first, summed, 0));
        if (summary)
            summary->profile = profile;
    }
    return succeeded;
}

/* The first belongs to the report. */
void measure_sums_free(measure_sums *sums)
{
    for (uint32_t i = 1; i < sums->count; i++)
        summary_free(&sums->at[i]);
    free(sums->at);
}
