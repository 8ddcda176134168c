/* lapse run: profiles a program and all its child processes. */
#include "run/run.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "formats/formats.h"
#include "os/os.h"
#include "record/settings.h"
#include "run/slow.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OPTION_OUTPUT, OPTION_CLOCK, OPTION_TOP, OPTION_ENGINE, OPTION_TIMELINE, OPTION_SLOW };
enum { ROWS_BY_DEFAULT = 40 };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "also save the profile, for `lapse report`"},
    [OPTION_CLOCK] = CLOCK_OPTION,
    [OPTION_TOP] = {"top", 0, "N", "show the N largest zones; 40 by default"},
    [OPTION_ENGINE] = {"engine", 0, ENGINES,
                       "callgrind counts any program's instructions; zones by default"},
    [OPTION_TIMELINE] = {"timeline", 0, NULL, "also keep each thread's latest calls, one by one"},
    [OPTION_SLOW] = {"slow", 0, "NAME=DURATION",
                     "also keep the timeline of that zone's slowest calls; may be repeated"},
};

/* The run's own folder took the place of the user's LAPSE_DIR, which still gets the profile. */
static bool save_in_folder(const struct profile *profile, const char *folder, struct error *error)
{
    char path[PATH_MAX];
    const struct region_facts *facts = &profile->processes.at[0].facts;
    snprintf(path, sizeof path, "%s/run-%u-%08" PRIx32 ".lapse", folder, facts->pid,
             (uint32_t)facts->identity);
    if (output_save(profile, path, error))
        return true;
    return advise(error, "Set LAPSE_DIR to a folder that you can write to, or unset it.");
}

static bool ask_for_timeline(const struct invocation *invocation, const struct run *run,
                             struct slow_request *slow, struct error *error)
{
    const char *size = getenv("LAPSE_TIMELINE");
    bool is_on = false;
    for (uint32_t i = 0; i < invocation->given.count; i++)
        if (invocation->given.at[i].index == OPTION_SLOW &&
            !slow_request_add(slow, invocation->given.at[i].value, error))
            return false;
    if (run->engine == ENGINE_CALLGRIND &&
        (slow->count > 0 || invocation->values[OPTION_TIMELINE])) {
        fail(error, "the callgrind engine keeps sums only, so it has no timeline.");
        return advise(error, "Build the program with `lapse cc`, and leave out --engine.");
    }
    /* The variable may give a size. */
    if (invocation->values[OPTION_TIMELINE] &&
        (!size || !size[0] || settings_parse_switch(size, &is_on)))
        setenv("LAPSE_TIMELINE", "1", true);
    /* The names of functions in the variable need looking up too. */
    const char *rules = getenv("LAPSE_SLOW");
    return (slow->count > 0 || !rules || !rules[0] || rules[0] == '@' ||
            slow_request_add(slow, rules, error)) &&
           slow_request_export(slow, run->command, error);
}

static bool run_and_report(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    const char *users_folder = getenv("LAPSE_DIR");
    struct report_options report = {.query.limit = ROWS_BY_DEFAULT};
    struct run run = {.command = invocation->operands, .clock = invocation->values[OPTION_CLOCK]};
    struct slow_request slow = {.count = 0};
    uint32_t clock;
    if (!option_choice(invocation, OPTION_CLOCK, &clock, error) ||
        !option_choice(invocation, OPTION_ENGINE, &run.engine, error) ||
        !option_number(invocation, OPTION_TOP, 1, &report.query.limit, error) ||
        (output && !output_check(output, error)) ||
        !ask_for_timeline(invocation, &run, &slow, error))
        return false;

    run.shows_progress = run.engine == ENGINE_CALLGRIND;
    bool has_profile = run_program(&run, error);
    bool is_saved = has_profile && (!output || run_save(&run, output, error));
    struct error aside;
    if (has_profile && users_folder && users_folder[0] &&
        !save_in_folder(&run.profile, users_folder, &aside))
        error_print(&aside);
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    bool is_reported = has_profile && formats_write_report(stderr, REPORT_FORMAT_TEXT, &run.profile,
                                                           report, error);
    if (has_profile)
        slow_request_check(&slow, &run.profile);
    invocation->status = run.status;
    run_finish(&run);
    return is_saved && is_reported;
}

const struct command run_command = {
    .name = "run",
    .operands = "[OPTIONS] -- COMMAND...",
    .summary = "Run a program and report where its time went",
    .details = "The report goes to stderr and covers all child processes, also after a crash.\n"
               "Input, output and signals pass through, and the status is the program's own.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = -1,
    .run = run_and_report,
};
