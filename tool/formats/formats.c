#include "formats/formats.h"

#include "cli/output.h"
#include "formats/hooks_advice.h"
#include "formats/ranks_report.h"
#include "view/text_report.h"

bool formats_write_text(FILE *to, const struct report *report)
{
    bool succeeded = text_report_write_tables(to, report) && ranks_write_table(to, report, false);
    text_report_write_rest(to, report);
    return succeeded && hooks_advice_write(to, report);
}

static bool (*const report_writers[])(FILE *to, const struct report *report) = {
    [REPORT_FORMAT_TEXT] = formats_write_text,
    [REPORT_FORMAT_JSON] = json_report_write,
    [REPORT_FORMAT_CSV] = csv_report_write,
    [REPORT_FORMAT_MARKDOWN] = markdown_report_write,
};

bool formats_write_report(FILE *to, uint32_t format, const struct profile *profile,
                          struct report_options options, struct error *error)
{
    struct report report;
    options.colour = format == REPORT_FORMAT_TEXT && output_wants_colour(to);
    bool succeeded =
        report_build(&report, profile, &options) && report_writers[format](to, &report);
    report_free(&report);
    return succeeded || fail_for_memory(error);
}

const char *formats_role_name(enum row_role role)
{
    static const char *const names[] = {
        [ROW_ZONE] = "zone", [ROW_PATH] = "path", [ROW_CALLER] = "caller", [ROW_CALLEE] = "callee"};
    return names[role];
}
