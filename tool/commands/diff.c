/* lapse diff: compares two runs, or two folders of repeated runs. */
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/diff_report.h"
#include "source/runs.h"

#include <math.h>

enum { OPTION_FAIL_ABOVE, OPTION_TOP, OPTION_EVENT, OPTION_INLINED, OPTION_FORMAT };
enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
enum { ROWS_BY_DEFAULT = 30 };

static const struct command_option options[] = {
    [OPTION_FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                           "exit 1 if the whole, or a zone with 1% of it, grew by more"},
    [OPTION_TOP] = {"top", 0, "N", "only the N largest changes; 30 by default, and all in JSON"},
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
    [OPTION_FORMAT] = {"format", 0, "text|json|markdown", "text by default"},
};

static bool check_counts(const struct diff_report *report, struct error *error)
{
    const struct diff *diff = report->diff;
    for (uint32_t side = 0; diff->is_of_counts && side < SIDES; side++) {
        for (uint32_t i = 0; i < diff->runs[side].count; i++) {
            const struct diff_run *run = &diff->runs[side].at[i];
            if (run->may_hide_any_call && run->counted_calls == 0) {
                fail(error, "the gate cannot judge %s: none of its calls could be counted.",
                     report->sources[side]);
                return advise(error, "`lapse report` on it says why.");
            }
        }
    }
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (diff->rows.at[i].count == COUNT_LOST) {
            fail(error, "the gate cannot judge '%.200s': only some of the runs know its calls.",
                 profile_zone_name(&diff->profile, diff->rows.at[i].zone).bytes);
            return advise(error, "Record both sides with the same --calls. `lapse report` says why "
                                 "calls are unknown.");
        }
    }
    return true;
}

/* Where no failure was found, but the figures could not have shown one. */
static bool check_pass(const struct diff_report *report, struct error *error)
{
    const struct diff *diff = report->diff;
    if (isnan(diff->gate_percent) || diff->failures > 0)
        return true;
    for (uint32_t side = 0; side < SIDES; side++) {
        if (diff->is_noisy && diff->whole.typical[side] == 0) {
            fail(error, "the gate cannot judge %s: its zones took no %s.", report->sources[side],
                 diff->measure.name);
            return advise(error, "Record more work, or use a finer clock.");
        }
    }
    if (!check_counts(report, error))
        return false;
    if (!diff->needs_more_runs)
        return true;
    fail(error,
         "every run after took over %g%% more than every run before, but they are too few to "
         "tell that from noise.",
         diff->gate_percent);
    return advise(error, "Record each side with `lapse run --repeat 10 -o FOLDER/`.");
}

static bool compare(struct invocation *invocation, struct error *error)
{
    struct diff diff = {0};
    struct doubts doubts = {.is_for_gate = invocation->values[OPTION_FAIL_ABOVE] != NULL};
    struct diff_report report = {
        &diff, {invocation->operands[0], invocation->operands[1]}, &doubts.notices, 0};
    uint32_t format = FORMAT_TEXT;
    double gate_percent = NAN;
    if (!option_choice(invocation, OPTION_FORMAT, &format, error))
        return false;
    report.limit = format == FORMAT_JSON ? 0 : ROWS_BY_DEFAULT;
    bool succeeded =
        option_number(invocation, OPTION_TOP, 1, &report.limit, error) &&
        option_percent(invocation, OPTION_FAIL_ABOVE, &gate_percent, error) &&
        runs_read(&diff, report.sources, reading_options(invocation, NEEDS_SHOWN_MEASURE), &doubts,
                  error) &&
        (diff_compare(&diff, gate_percent) || fail_for_memory(error)) &&
        check_pass(&report, error) &&
        ((format == FORMAT_JSON ? diff_write_json(stdout, &report)
                                : diff_write_table(stdout, &report, format == FORMAT_MARKDOWN)) ||
         fail_for_memory(error));
    if (succeeded && diff.failures > 0) {
        fflush(stdout);
        diff_write_failures(stderr, &diff, "lapse: ");
        invocation->status = STATUS_FAILED_GATE;
    }
    notices_free(&doubts.notices);
    diff_free(&diff);
    return succeeded;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER [OPTIONS]",
    .summary = "Compare two runs, and fail on a slowdown",
    .details =
        "Each side is a SOURCE. In a folder each file is one repeated run, as from\n"
        "`lapse run --repeat N -o FOLDER/`; with those, changes are told from noise.\n"
        "An exact count, such as --event calls, needs only one run on each side.\n\n" SOURCE_HELP,
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 2,
    .most_operands = 2,
    .run = compare,
};
