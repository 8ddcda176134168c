/* lapse report: prints a profile. */
#include "cli/zone_names.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/formats.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_VIEW,
    OPTION_ZONE,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_THREADS,
    OPTION_FRAMES,
    OPTION_FRAME,
    OPTION_SMOOTH,
    OPTION_FOR,
    OPTION_RATE,
    OPTION_EVENT,
    OPTION_INLINED,
    OPTION_CORRECTED,
    OPTION_FORMAT
};

enum { VIEW_SLOW = VIEW_GRAPH + 1 };

static const struct command_option options[] = {
    [OPTION_VIEW] =
        {"view", 0, "flat|tree|graph|slow",
         "zones (the default), call paths, one zone's callers and callees, or each slow call"},
    [OPTION_ZONE] = {"zone", 0, "NAME",
                     "only this zone, or those of a glob; without --view, its graph"},
    [OPTION_SORT] = {"sort", 0, "self|total|calls|max|p99",
                     "largest first; self for the flat view, total for the others"},
    [OPTION_TOP] = {"top", 0, "N", "only the N largest rows"},
    [OPTION_THREADS] = {"threads", 0, NULL, "a table for each thread"},
    [OPTION_FRAMES] = {"frames", 0, "NAME", "use the frames that LAPSE_FRAME_NAMED ends"},
    [OPTION_FRAME] = {"frame", 0, "N", "one finished frame, N frames ago; 0 is the newest"},
    [OPTION_SMOOTH] = {"smooth", 0, "none|fast|slow",
                       "the moving average of a frame, with each zone's heat"},
    [OPTION_FOR] = STRETCH_OPTION,
    [OPTION_RATE] = ATTACH_RATE_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
    [OPTION_CORRECTED] = CORRECTED_OPTION,
    [OPTION_FORMAT] = {"format", 0, REPORT_FORMATS, "text by default"},
};

static bool parse_span(const struct invocation *invocation, struct report_options *report,
                       struct error *error)
{
    const char *const *values = invocation->values;
    uint32_t smoothing = SMOOTHING_NONE;
    if ((values[OPTION_FRAME] != NULL) + (values[OPTION_SMOOTH] != NULL) +
            (values[OPTION_FOR] != NULL) >
        1) {
        fail(error, "--frame, --smooth and --for each choose what to report on.");
        return advise(error, "Give only one of them.");
    }
    if (values[OPTION_CORRECTED] && (values[OPTION_FRAME] || values[OPTION_SMOOTH])) {
        fail(error, "--corrected changes the sums of a run, and frames have only raw figures.");
        return advise(error, "Leave it out.");
    }
    bool succeeded = option_number(invocation, OPTION_FRAME, 0, &report->frames_ago, error) &&
                     option_choice(invocation, OPTION_SMOOTH, &smoothing, error);
    report->span = values[OPTION_FRAME]    ? SPAN_ONE_FRAME
                   : values[OPTION_SMOOTH] ? SPAN_AVERAGE_FRAME
                                           : SPAN_WHOLE_RUN;
    report->smoothing = (enum smoothing)smoothing;
    return succeeded;
}

static const struct profile_process *first_with_frame_sets(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].frame_sets.count > 0)
            return &profile->processes.at[i];
    return NULL;
}

static bool advise_frame_sets(const struct profile *profile, struct error *error)
{
    const struct profile_process *process = first_with_frame_sets(profile);
    char names[256] = "";
    if (!process)
        return advise(error, "End them with LAPSE_FRAME_NAMED(\"name\"), or leave out --frames.");
    for (uint32_t i = 0; i < process->frame_sets.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s'%s'", i > 0 ? ", " : "",
                 profile->texts.at[process->frame_sets.at[i].name].bytes);
    return advise(error, "Give --frames one of: %s.", names);
}

static bool choose_frames(struct profile *profile, const char *name, struct error *error)
{
    if (!name || profile_choose_frames(profile, name))
        return true;
    fail(error, "the profile has no frames named '%s'.", name);
    return advise_frame_sets(profile, error);
}

static bool check_frames(const struct profile *profile, const struct report_options *report,
                         struct error *error)
{
    uint32_t kept =
        profile->processes.at[profile_process_with_frames(profile)].history.frames.count;
    if (report->span == SPAN_WHOLE_RUN || report->frames_ago < kept)
        return true;
    if (kept == 0 && first_with_frame_sets(profile)) {
        fail(error, "the profile has only frames with names.");
        return advise_frame_sets(profile, error);
    }
    if (kept == 0) {
        fail(error, "the profile has no frames.");
        return advise(error, "End each frame with LAPSE_FRAME(); if the program does, and the "
                             "report warns of dropped frames, raise LAPSE_MEMORY.");
    }
    fail(error, "there is no frame %u ago: the profile keeps %u.", report->frames_ago, kept);
    return advise(error, "Give --frame a number from 0 to %u.", kept - 1);
}

static bool check_slow_view(const struct invocation *invocation, struct error *error)
{
    static const int unfit[] = {OPTION_SORT, OPTION_THREADS, OPTION_FRAME, OPTION_SMOOTH,
                                OPTION_CORRECTED};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (invocation->values[unfit[i]]) {
            fail(error,
                 "--view slow shows single calls as they were, the slowest first, so it takes no "
                 "--%s.",
                 options[unfit[i]].name);
            return advise(error, "Leave it out.");
        }
    return true;
}

static bool run_report(struct invocation *invocation, struct error *error)
{
    const char *zone = invocation->values[OPTION_ZONE];
    struct report_options report = {.by_thread = invocation->values[OPTION_THREADS] != NULL};
    uint32_t view = zone ? VIEW_GRAPH : VIEW_FLAT;
    uint32_t sort = 0;
    uint32_t format = REPORT_FORMAT_TEXT;
    if (!option_choice(invocation, OPTION_VIEW, &view, error) ||
        !option_choice(invocation, OPTION_SORT, &sort, error) ||
        !option_choice(invocation, OPTION_FORMAT, &format, error) ||
        !option_number(invocation, OPTION_TOP, 1, &report.query.limit, error) ||
        !parse_span(invocation, &report, error))
        return false;
    report.is_of_slow_calls = view == VIEW_SLOW;
    if (report.is_of_slow_calls && !check_slow_view(invocation, error))
        return false;
    report.query.view = report.is_of_slow_calls ? VIEW_FLAT : (enum view_kind)view;
    report.query.sort =
        invocation->values[OPTION_SORT] ? (enum sort_key)(SORT_SELF + sort) : SORT_DEFAULT;

    struct profile profile = {0};
    bool *chosen = NULL;
    const char *source = invocation->operands[0];
    /* JSON lists every measure. */
    unsigned needs = format == REPORT_FORMAT_JSON ? NEEDS_ALL_MEASURES : NEEDS_SHOWN_MEASURE;
    bool succeeded = reading_show(invocation, source, needs, &profile, error) &&
                     choose_frames(&profile, invocation->values[OPTION_FRAMES], error) &&
                     check_frames(&profile, &report, error);
    if (succeeded && zone) {
        report.query.chosen = chosen = zones_choose(&profile, zone, error);
        succeeded = chosen != NULL;
    }
    succeeded = succeeded && formats_write_report(stdout, format, &profile, report, error);
    free(chosen);
    profile_free(&profile);
    return succeeded;
}

const struct command report_command = {
    .name = "report",
    .operands = "SOURCE [OPTIONS]",
    .summary = "Print a profile",
    .details = SOURCE_HELP,
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run_report,
};
