/* lapse run: profiles a program and all its child processes. */
#include "run/run.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "formats/formats.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdlib.h>

enum { OPTION_OUTPUT, OPTION_CLOCK, OPTION_TOP };
enum { ROWS_BY_DEFAULT = 40 };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "also save the profile, for `lapse report`"},
    [OPTION_CLOCK] = {"clock", 0, "counter|os|cpu|tick",
                      "what to time zones with; counter by default"},
    [OPTION_TOP] = {"top", 0, "N", "show the N largest zones; 40 by default"},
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

static bool run_and_report(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    const char *users_folder = getenv("LAPSE_DIR");
    struct report_options report = {.query.limit = ROWS_BY_DEFAULT};
    uint32_t clock;
    if (!option_choice(invocation, OPTION_CLOCK, &clock, error) ||
        !option_number(invocation, OPTION_TOP, 1, &report.query.limit, error) ||
        (output && !output_check(output, error)))
        return false;

    struct run_folder folder = {.descriptor = -1};
    struct profile profile = {0};
    bool has_profile = run_program(invocation->operands, invocation->values[OPTION_CLOCK], &folder,
                                   &profile, &invocation->status, error);
    bool is_saved = has_profile && (!output || output_save(&profile, output, error));
    if (has_profile && !is_saved && profile.threads.count > 0) {
        run_folder_keep(&folder);
        advise(error,
               "Nothing is lost: `lapse report %s` reads it. Delete that folder when you are done.",
               folder.path);
    } else if (folder.descriptor >= 0) {
        run_folder_remove(&folder);
    }
    struct error aside;
    if (has_profile && users_folder && users_folder[0] &&
        !save_in_folder(&profile, users_folder, &aside))
        error_print(&aside);
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    bool is_reported =
        has_profile && formats_write_report(stderr, REPORT_FORMAT_TEXT, &profile, report, error);
    profile_free(&profile);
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
