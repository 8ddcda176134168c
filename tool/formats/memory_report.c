/* The part of a report that tells what a run with --memory allocated, and where. */
#include "analysis/memory.h"
#include "analysis/processes.h"
#include "formats/json.h"
#include "formats/report_parts.h"
#include "view/locks.h"

#include <stdlib.h>

static struct quantity figure_of(uint32_t measure, uint64_t figure)
{
    return measure == MEMORY_ALLOCATIONS ? quantity_count(figure) : quantity_bytes((double)figure);
}

static void print_sites(FILE *to, const struct profile *profile, const struct memory_use *use)
{
    enum { SITES_OF_A_MEASURE = 3 };
    const char *const headings[MEMORY_MEASURES] = {
        "the most bytes", "the most allocations", "in use at the peak",
        processes_any_runs(profile) ? "in use now" : "leaked, or still in use at the end"};
    for (uint32_t i = 0, rank = 0; i < use->sites.list.count; i++) {
        const struct site_sum *site = &use->sites.list.at[i];
        rank = i > 0 && site->kind == site[-1].kind ? rank + 1 : 0;
        if (rank == 0)
            fprintf(to, "\n%s:\n", headings[site->kind]);
        else if (rank >= SITES_OF_A_MEASURE || site->figure < use->whole[site->kind] / 20)
            continue;
        fprintf(to, "%13s %7s  ", figure_of(site->kind, site->figure).text,
                quantity_share((double)site->figure, (double)use->whole[site->kind]).text);
        safe_text_print(to, text_of_string(lock_words_for_site(profile, site->site).text));
        fputc('\n', to);
    }
}

bool memory_write(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_process *first = profile->processes.at;
    struct memory_use use = {0};
    if (!memory_is_measured(profile))
        return true;
    bool succeeded = memory_use_find(&use, profile);
    bool is_exact = first->measures.at[measure_column(first, memory_names[MEMORY_PEAK])].quality ==
                    QUALITY_EXACT;
    fprintf(to, "\nThe run allocated %s in %s allocation%s, and had %s%s in use at %s.%s\n",
            figure_of(MEMORY_ALLOCATED, use.whole[MEMORY_ALLOCATED]).text,
            figure_of(MEMORY_ALLOCATIONS, use.whole[MEMORY_ALLOCATIONS]).text,
            use.whole[MEMORY_ALLOCATIONS] == 1 ? "" : "s", is_exact ? "" : "about ",
            figure_of(MEMORY_PEAK, use.whole[MEMORY_PEAK]).text,
            profile->processes.count > 1 ? "its processes' peaks, added up" : "its peak",
            is_exact ? "" : "\nThe figures of each path come from a sample.");
    if (succeeded)
        print_sites(to, profile, &use);
    if (use.whole[MEMORY_LEAKED] == 0 && !processes_any_runs(profile))
        fprintf(to, "\nNo block %swas leaked.\n", is_exact ? "" : "of the sample ");
    free(use.sites.list.at);
    return succeeded;
}

void memory_write_json(struct json *json, const struct report *report)
{
    struct memory_use use = {0};
    if (!memory_is_measured(report->profile)) {
        json_null(json, "memory");
        return;
    }
    json->failed |= !memory_use_find(&use, report->profile);
    json_open_object(json, "memory");
    for (size_t i = 0; i < MEMORY_MEASURES; i++)
        json_number(json, memory_names[i], use.whole[i]);
    json_close_object(json);
    free(use.sites.list.at);
}
