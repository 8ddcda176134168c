#include "source/baseline.h"

#include "analysis/processes.h"
#include "source/runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool baseline_read_sides(struct baseline *baseline, const char *const sources[SIDES],
                         const char *event, struct profile *after, struct error *error)
{
    struct profile *const profiles[SIDES] = {&baseline->before, after};
    for (uint32_t side = 0; side < SIDES; side++) {
        baseline->sources[side] = sources[side];
        if (profiles[side]->processes.count == 0 &&
            !runs_read_together(profiles[side], &baseline->runs[side], sources[side], side, event,
                                &baseline->doubts, error))
            return false;
        if (!zone_match_join(profiles[side]))
            return fail_for_memory(error);
    }
    return doubts_check_measure(&baseline->doubts, "the later one", after, error);
}

void baseline_free(struct baseline *baseline)
{
    for (uint32_t side = 0; side < SIDES; side++) {
        for (uint32_t i = 0; i < baseline->runs[side].count; i++)
            free(baseline->runs[side].at[i].path);
        free(baseline->runs[side].at);
    }
    notices_free(&baseline->doubts.notices);
    profile_free(&baseline->before);
}

static bool copy_text(struct profile *to, const struct profile *from, uint32_t *text)
{
    if (*text == NO_INDEX)
        return true;
    *text = profile_add_text(to, from->texts.at[*text].bytes, from->texts.at[*text].length);
    return *text != NO_INDEX;
}

/* Only what matches and labels them, and one for each even where they are equal. */
static bool copy_zones(struct profile *both, const struct profile *from)
{
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < from->zones.count; i++) {
        struct profile_zone zone = from->zones.at[i];
        succeeded = copy_text(both, from, &zone.name) && copy_text(both, from, &zone.full_name) &&
                    copy_text(both, from, &zone.file) && copy_text(both, from, &zone.module) &&
                    ARRAY_APPEND(both->zones, zone);
    }
    return succeeded;
}

static bool add_side(struct comparison *comparison, const struct baseline *baseline, uint32_t side,
                     const struct profile *profile)
{
    const run_starts *runs = &baseline->runs[side];
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < larger_of(runs->count, 1); i++) {
        struct profile run;
        struct error error;
        const char *path = runs->count > 0 ? runs->at[i].path : baseline->sources[side];
        uint32_t first = runs->count > 0 ? runs->at[i].process : 0;
        uint32_t end = i + 1 < runs->count ? runs->at[i + 1].process : profile->processes.count;
        succeeded = processes_take_part(&run, profile, first, end - first) &&
                    doubts_check_run(&comparison->doubts, path, side, &run, 0, &error) &&
                    doubts_add_warnings(&comparison->doubts, path, &run, &error) &&
                    diff_add_run_apart(&comparison->diff, side, &run,
                                       side == SIDE_BEFORE ? comparison->first_zone_before : 0);
        processes_free_part(&run);
    }
    return succeeded;
}

/* The other doubts depend on the measure, and are found anew. */
static bool add_skipped_files(struct doubts *doubts, const notice_list *from_reading)
{
    bool succeeded = true;
    for (uint32_t at = 0; at < from_reading->count; at++) {
        const struct notice *notice = &from_reading->at[at];
        for (uint64_t i = 0; strcmp(notice->code, "file-skipped") == 0 && i < notice->count; i++)
            succeeded &= doubts_add(doubts, "", notice->code, notice->text, &(struct error){0});
    }
    return succeeded;
}

bool comparison_build(struct comparison *comparison, const struct baseline *baseline,
                      const struct profile *after)
{
    const struct profile before = profile_showing(&baseline->before, profile_measure(after)->name);
    struct diff *diff = &comparison->diff;
    *comparison = (struct comparison){.first_zone_before = after->zones.count};
    return copy_zones(&diff->profile, after) && copy_zones(&diff->profile, &before) &&
           zone_match_add(&diff->match, &diff->profile, SIDE_BEFORE) &&
           add_skipped_files(&comparison->doubts, &baseline->doubts.notices) &&
           add_side(comparison, baseline, SIDE_BEFORE, &before) &&
           add_side(comparison, baseline, SIDE_AFTER, after) &&
           doubts_check_repeats(&comparison->doubts, "", diff, &(struct error){0}) &&
           diff_compare(diff, NAN);
}

void comparison_free(struct comparison *comparison)
{
    diff_free(&comparison->diff);
    notices_free(&comparison->doubts.notices);
}
