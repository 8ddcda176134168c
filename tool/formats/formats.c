#include "formats/formats.h"

#include "cli/output.h"
#include "formats/markdown.h"
#include "formats/zones_report.h"

/* They are left out where the user has asked about certain zones. */
static bool write_findings(FILE *to, const struct report *report)
{
    return report->options.query.chosen ||
           (zones_report_write(to, report) && waits_write(to, report) && memory_write(to, report) &&
            messages_write(to, report));
}

static bool write_for_people(FILE *to, bool as_markdown, const struct report *report)
{
    struct sheet sheet;
    if (!markdown_open_sheet(&sheet, to, as_markdown))
        return false;
    bool succeeded = report->options.is_of_slow_calls ? slow_calls_write(sheet, report)
                                                      : text_report_write_tables(sheet, report) &&
                                                            ranks_write_table(sheet, report) &&
                                                            write_findings(sheet.words, report);
    text_report_write_rest(sheet, report);
    succeeded = succeeded && hooks_advice_write(sheet.words, report);
    report_print_other_measures(sheet.words, report);
    markdown_close_sheet(sheet);
    return succeeded;
}

bool formats_write_text(FILE *to, const struct report *report)
{
    return write_for_people(to, false, report);
}

bool markdown_report_write(FILE *to, const struct report *report)
{
    return write_for_people(to, true, report);
}

static bool write_csv(FILE *to, const struct report *report)
{
    return (report->options.is_of_slow_calls ? slow_calls_write_csv : csv_report_write)(to, report);
}

static bool (*const report_writers[])(FILE *to, const struct report *report) = {
    [REPORT_FORMAT_TEXT] = formats_write_text,
    [REPORT_FORMAT_JSON] = json_report_write,
    [REPORT_FORMAT_CSV] = write_csv,
    [REPORT_FORMAT_MARKDOWN] = markdown_report_write,
};

static bool check_options(const struct profile *profile, const struct report_options *options,
                          struct error *error)
{
    const struct measure *measure = profile_measure(profile);
    if (options->query.sort == SORT_CALLS && !summary_profile_has_calls(profile)) {
        fail(error, "the profile does not count calls, so it cannot be sorted by them.");
        return advise(error, "Use --sort self or --sort total.");
    }
    if (options->query.sort >= SORT_MAX &&
        (!(measure->known & KNOWN_ON_TRACKS) || options->span != SPAN_WHOLE_RUN ||
         options->query.view == VIEW_TREE)) {
        fail(error, "single calls are timed only for whole zones, over the whole run of a program "
                    "that is linked with lapse.");
        return advise(error, "Use --sort self or --sort total.");
    }
    if (options->span != SPAN_WHOLE_RUN && !playback_frames_hold(measure)) {
        fail(error, "frames hold only time and calls, not %s.", measure->name);
        return advise(error, "Leave out --frame and --smooth to see it for the whole run.");
    }
    return true;
}

bool formats_write_report(FILE *to, uint32_t format, const struct profile *profile,
                          struct report_options options, struct error *error)
{
    struct report report;
    if (!check_options(profile, &options, error))
        return false;
    options.colour = format == REPORT_FORMAT_TEXT && output_wants_colour(to);
    bool succeeded =
        report_build(&report, profile, &options) && report_writers[format](to, &report);
    report_free(&report);
    return succeeded || fail_for_memory(error);
}
