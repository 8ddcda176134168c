/* lapse hotspots: runs a program, and writes its call graph, its table and its profile. */
#include "cli/output.h"
#include "cli/overwrite.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/formats.h"
#include "formats/picture.h"
#include "run/engines.h"

#include <string.h>

enum {
    OPTION_OUTPUT,
    OPTION_TOP,
    OPTION_THRESHOLD,
    OPTION_CLOCK,
    OPTION_ENGINE,
    OPTION_RATE,
    OPTION_CALLS,
    OPTION_MEMORY,
    OPTION_EVENT,
    OPTION_CORRECTED
};
enum { ROWS_BY_DEFAULT = 20 };
enum { FILE_PICTURE, FILE_TABLE, FILE_PROFILE, FILE_KINDS };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "STEM",
                       "write STEM.png, STEM.txt and STEM.lapse; hotspots by default"},
    [OPTION_TOP] = {"top", 0, "N", "list the N largest zones; 20 by default"},
    [OPTION_THRESHOLD] = {"threshold", 0, "PERCENT",
                          "draw nothing that has less of the whole; 0.5 by default"},
    [OPTION_CLOCK] = CLOCK_OPTION,
    [OPTION_ENGINE] = ENGINE_OPTION,
    [OPTION_RATE] = RATE_OPTION,
    [OPTION_CALLS] = CALLS_OPTION,
    [OPTION_MEMORY] = MEMORY_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_CORRECTED] = CORRECTED_OPTION,
};

struct hotspots {
    char paths[FILE_KINDS][PATH_MAX];
    struct report_options table;
    struct picture_options picture;
    bool is_corrected;
};

static bool name_files(struct hotspots *hotspots, const char *stem, struct error *error)
{
    static const char *const extensions[FILE_KINDS] = {".png", ".txt", ".lapse"};
    if (output_is_standard(stem)) {
        fail(error, "`lapse hotspots` writes three files, so it cannot use standard output.");
        return advise(error, "Give -o the start of their names, such as -o hotspots.");
    }
    const char *dot = strrchr(stem, '.');
    uint32_t position;
    int length = (int)(dot && find_choice(".png|.txt|.lapse", dot, &position) ? (size_t)(dot - stem)
                                                                              : strlen(stem));
    const char *name = length == 0 || stem[length - 1] == '/' ? "hotspots" : "";
    for (size_t i = 0; i < FILE_KINDS; i++) {
        snprintf(hotspots->paths[i], PATH_MAX, "%.*s%s%s", length, stem, name, extensions[i]);
        if (!output_check(hotspots->paths[i], error))
            return false;
    }
    return true;
}

static bool save_table(const struct report *report, const char *path, struct error *error)
{
    FILE *text = output_open_draft(error);
    bool succeeded = text && (formats_write_text(text, report) || fail_for_memory(error)) &&
                     output_save_copy(text, path, error);
    if (text)
        fclose(text);
    return succeeded;
}

static bool write_results(struct run *run, const struct hotspots *hotspots, struct error *error)
{
    struct report report = {0};
    const char *profile_path = hotspots->paths[FILE_PROFILE];
    /* The profile is saved raw. If that fails, the table is still shown. */
    struct error aside;
    bool is_saved = run_save(run, profile_path, error);
    bool has_measure = run_choose_measure(run, error);
    if (hotspots->is_corrected && run->engine->has_clock &&
        !own_cost_take_out(&run->profile, &aside))
        error_print(&aside);
    bool has_table =
        formats_write_report(stderr, REPORT_FORMAT_TEXT, &run->profile, hotspots->table, error) &&
        is_saved &&
        (report_build(&report, &run->profile, &hotspots->table) || fail_for_memory(error)) &&
        save_table(&report, hotspots->paths[FILE_TABLE], error);
    bool has_picture =
        has_table && picture_save(&report, hotspots->picture, hotspots->paths[FILE_PICTURE], error);
    if (has_table)
        overwrite_tie_to_profile(hotspots->paths[FILE_TABLE], profile_path);
    if (has_picture)
        overwrite_tie_to_profile(hotspots->paths[FILE_PICTURE], profile_path);
    if (has_table)
        fprintf(stderr, "\nlapse: the %s engine ran. Wrote %s%s%s and %s.\n", run->engine->name,
                has_picture ? hotspots->paths[FILE_PICTURE] : "", has_picture ? ", " : "",
                hotspots->paths[FILE_TABLE], profile_path);
    report_free(&report);
    return has_measure && has_picture;
}

static bool find_hotspots(struct invocation *invocation, struct error *error)
{
    const char *stem = invocation->values[OPTION_OUTPUT];
    struct hotspots hotspots = {
        .is_corrected = invocation->values[OPTION_CORRECTED] != NULL,
        .table.query.limit = ROWS_BY_DEFAULT,
        .picture = {PICTURE_PNG, PICTURE_USUAL_ZONES, PICTURE_USUAL_PERCENT}};
    struct run run = {.command = invocation->operands,
                      .clock = invocation->values[OPTION_CLOCK],
                      .calls = CALLS_NOT_SAID,
                      .event = invocation->values[OPTION_EVENT],
                      .shows_progress = true};
    uint32_t clock;
    if (!option_choice(invocation, OPTION_CLOCK, &clock, error) ||
        !engines_ask_for_memory(invocation->values[OPTION_MEMORY], &run, error) ||
        !engines_choose(&run, invocation, OPTION_ENGINE, run.clock != NULL, error) ||
        !option_number(invocation, OPTION_RATE, 1, &run.rate, error) ||
        !option_choice(invocation, OPTION_CALLS, &run.calls, error) ||
        !option_number(invocation, OPTION_TOP, 1, &hotspots.table.query.limit, error) ||
        !option_percent(invocation, OPTION_THRESHOLD, &hotspots.picture.least_percent, error) ||
        !name_files(&hotspots, stem ? stem : "", error))
        return false;
    bool succeeded = run_program(&run, error) && write_results(&run, &hotspots, error);
    invocation->status = run.status;
    run_finish(&run);
    return succeeded;
}

const struct command hotspots_command = {
    .name = "hotspots",
    .operands = "[OPTIONS] -- COMMAND...",
    .summary = "Run any program, and write its call graph, table and profile",
    .details = "A program that is linked with lapse or built with `lapse cc` gives its zones. Any "
               "other is\n"
               "sampled as it is. The status is the program's own.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = -1,
    .run = find_hotspots,
};
