/* lapse export: writes a profile in another tool's format. */
#include "formats/export.h"
#include "analysis/stacks.h"
#include "cli/output.h"
#include "cli/overwrite.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/report_parts.h"
#include "source/baseline.h"

#include <string.h>

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_EVENT,
    OPTION_INLINED,
    OPTION_THREADS,
    OPTION_TIMELINE,
    OPTION_BEFORE,
    OPTION_CORRECTED
};

#define TAKES(option) (1u << OPTION_##option)
#define ALWAYS_TAKEN (TAKES(FORMAT) | TAKES(OUTPUT) | TAKES(EVENT) | TAKES(INLINED))

struct export_format {
    const char *name;
    bool (*write)(FILE *to, const struct export_request *request, struct error *error);
    unsigned options;
    label_printer *print_label;
    unsigned needs;
    bool has_trace; /* where it has the timeline, it has that of the whole run */
    bool has_paths;
    bool lists_stacks; /* each path in full */
    bool adds_up;      /* its readers do, with its figures */
};

#define OF_STACKS .has_paths = true, .lists_stacks = true, .adds_up = true

/* The name, the line of help, and the other fields. */
#define FORMATS(ROW)                                                                               \
    ROW("chrome", "      the timeline, for Perfetto and Chrome", chrome_export,                    \
        TAKES(THREADS) | TAKES(TIMELINE), .print_label = chrome_print_label, .has_trace = true)    \
    ROW("speedscope", "  call paths with every measure, or the timeline, for speedscope",          \
        speedscope_export, TAKES(THREADS) | TAKES(TIMELINE) | TAKES(CORRECTED),                    \
        .needs = NEEDS_ALL_MEASURES, .has_trace = true, OF_STACKS)                                 \
    ROW("pprof", "       call paths with every measure, for go tool pprof", pprof_export,          \
        TAKES(THREADS) | TAKES(CORRECTED), .needs = NEEDS_ALL_MEASURES, OF_STACKS)                 \
    ROW("folded", "      a line for each call path with one measure, for flame graphs",            \
        folded_export, TAKES(THREADS) | TAKES(CORRECTED), .print_label = folded_print_label,       \
        OF_STACKS)                                                                                 \
    ROW("callgrind",                                                                               \
        "   the call graph with every measure, for KCachegrind and callgrind_annotate",            \
        callgrind_export, .print_label = callgrind_print_label, .needs = NEEDS_ALL_MEASURES,       \
        .adds_up = true)                                                                           \
    ROW("html", "        the web view, as one file that works offline", html_export,               \
        TAKES(BEFORE), .needs = NEEDS_ALL_MEASURES | NEEDS_LINES, .has_paths = true,               \
        .has_trace = true)

#define AS_FORMAT(name, help, ...) {name, __VA_ARGS__},
#define AS_CHOICE(name, help, ...) "|" name
#define AS_HELP(name, help, ...) "\n  " name help

static const struct export_format formats[] = {FORMATS(AS_FORMAT)};

static const struct command_option options[] = {
    [OPTION_FORMAT] = {"format", 0, &FORMATS(AS_CHOICE)[1],
                       "may be left out if FILE ends in one, as in app.html"},
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "where to write it; - is standard output"},
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
    [OPTION_CORRECTED] = CORRECTED_OPTION,
    [OPTION_THREADS] = {"threads", 0, NULL, "keep the call paths of each thread apart"},
    [OPTION_TIMELINE] = {"timeline", 0, NULL, "for speedscope: the timeline in place of the sums"},
    [OPTION_BEFORE] = {"before", 0, "SOURCE", "for html: an earlier profile to compare with"},
};

static const struct export_format *choose_format(const struct invocation *invocation,
                                                 struct error *error)
{
    uint32_t position = NO_INDEX;
    if (!option_choice(invocation, OPTION_FORMAT, &position, error))
        return NULL;
    const char *output = invocation->values[OPTION_OUTPUT];
    const char *dot = output ? strrchr(output, '.') : NULL;
    if (position == NO_INDEX &&
        !(dot && find_choice(options[OPTION_FORMAT].value, dot + 1, &position))) {
        fail(error, "`lapse export` needs a format.");
        advise(error, "Add --format %s.", options[OPTION_FORMAT].value);
        return NULL;
    }
    const struct export_format *format = &formats[position];
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (invocation->values[i] && !((ALWAYS_TAKEN | format->options) >> i & 1)) {
            fail(error, "the %s format does not take --%s.", format->name, options[i].name);
            advise(error, "Leave it out, or choose another format from `lapse export --help`.");
            return NULL;
        }
    }
    return format;
}

static bool check_output(const struct invocation *invocation, struct error *error)
{
    const char *path = invocation->values[OPTION_OUTPUT];
    if (path)
        return output_check(path, error);
    fail(error, "`lapse export` needs a file to write.");
    return advise(error, "Add -o FILE, or -o - for standard output.");
}

static bool check_format_fits(const struct export_format *format,
                              const struct export_request *request, struct error *error)
{
    const struct measure *measure = &request->report->whole.summary.measure;
    if (request->wants_timeline)
        return true;
    if (format->adds_up && measure->is_maximum) {
        fail(error, "%s is a maximum, and readers of the %s format would add it up.", measure->name,
             format->name);
        return advise(error, "Choose another --event, or use --format html.");
    }
    return !format->lists_stacks || stacks_check_size(request->report, error);
}

/* Through a temporary file, so that a failure leaves the path as it was. */
static bool write_export(const struct export_format *format, const struct export_request *request,
                         const char *path, struct error *error)
{
    if (output_is_standard(path))
        return overwrite_check(path, error) && format->write(stdout, request, error);
    FILE *draft = output_open_draft(error);
    bool succeeded =
        draft && format->write(draft, request, error) && output_save_copy(draft, path, error);
    if (draft)
        fclose(draft);
    return succeeded;
}

static bool export_profile(struct invocation *invocation, struct error *error)
{
    const char *const *values = invocation->values;
    const struct export_format *format = choose_format(invocation, error);
    if (!format || !check_output(invocation, error))
        return false;
    struct profile profile = {0};
    struct baseline baseline = {0};
    const char *const sides[SIDES] = {values[OPTION_BEFORE], invocation->operands[0]};
    struct trace trace = {0};
    struct report report = {0};
    struct report_options wanted = {.by_thread = values[OPTION_THREADS] != NULL};
    struct export_request request = {.report = &report,
                                     .source = invocation->operands[0],
                                     .baseline = values[OPTION_BEFORE] ? &baseline : NULL,
                                     .trace = format->has_trace ? &trace : NULL,
                                     .wants_timeline = values[OPTION_TIMELINE] != NULL};
    struct source_options reading = reading_options(invocation, format->needs);
    reading.trace = format->has_trace ? &trace : NULL;
    bool succeeded =
        (request.baseline ? baseline_read_sides(&baseline, sides, reading.event, &profile, error)
                          : source_read(invocation->operands[0], reading, &profile, error)) &&
        reading_correct(invocation, &profile, error);
    profile.shows_inlined = baseline.before.shows_inlined = reading.shows_inlined;
    succeeded = succeeded &&
                ((report_build(&report, &profile, &wanted) &&
                  labels_build(&request.labels, &report.whole.summary, format->print_label) &&
                  (!format->has_paths || notices_add_for_paths(&report.notices, &profile))) ||
                 fail_for_memory(error)) &&
                check_format_fits(format, &request, error) &&
                write_export(format, &request, values[OPTION_OUTPUT], error);
    if (succeeded)
        report_warn_of_notices(&report);
    labels_free(&request.labels);
    report_free(&report);
    baseline_free(&baseline);
    trace_free(&trace);
    profile_free(&profile);
    return succeeded;
}

const struct command export_command = {
    .name = "export",
    .operands = "SOURCE --format FORMAT -o FILE [OPTIONS]",
    .summary = "Write a profile in another tool's format",
    .details = SOURCE_HELP "\n\n"
                           "Formats:" FORMATS(AS_HELP),
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = export_profile,
};
