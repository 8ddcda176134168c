#include "analysis/measure_sums.h"

#include <stdlib.h>

bool measure_sums_build(measure_sums *sums, const struct report_table *table)
{
    const struct profile *profile = table->summary.profile;
    uint32_t first = table->thread ? (uint32_t)(table->thread - profile->threads.at) : 0;
    uint32_t count = table->thread ? 1 : profile->threads.count;
    *sums = (measure_sums){NULL, 0, 0};
    bool succeeded = ARRAY_APPEND(*sums, table->summary);
    for (uint32_t i = 0; succeeded && i < profile->processes.at[0].measures.count; i++) {
        const struct measure *measure = &profile->processes.at[0].measures.at[i];
        if (measure->is_maximum || strcmp(measure->name, table->summary.measure.name) == 0)
            continue;
        const struct profile showing = profile_showing(profile, measure->name);
        struct summary *summary = ARRAY_ADD(*sums);
        succeeded = summary && summary_build_part(summary, &showing, first, count, 0);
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
