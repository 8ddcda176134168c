/* lapse run: profiles a program and all its child processes. */
#include "cli/output.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/formats.h"
#include "os/os.h"
#include "record/settings/rank.h"
#include "run/engines.h"
#include "run/repeat.h"
#include "run/results.h"
#include "run/slow.h"
#include "run/tracing.h"
#include "source/members.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_OUTPUT,
    OPTION_CLOCK,
    OPTION_TOP,
    OPTION_ENGINE,
    OPTION_RATE,
    OPTION_CALLS,
    OPTION_MEMORY,
    OPTION_EVENT,
    OPTION_TIMELINE,
    OPTION_SLOW,
    OPTION_TRACE,
    OPTION_REPEAT,
    OPTION_WARM_UP
};
enum { ROWS_BY_DEFAULT = 40 };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE",
                       "also save the profile; in FOLDER/, under a name of its own"},
    [OPTION_CLOCK] = CLOCK_OPTION,
    [OPTION_TOP] = {"top", 0, "N", "show the N largest zones; 40 by default"},
    [OPTION_ENGINE] = ENGINE_OPTION,
    [OPTION_RATE] = RATE_OPTION,
    [OPTION_CALLS] = CALLS_OPTION,
    [OPTION_MEMORY] = MEMORY_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_TIMELINE] = {"timeline", 0, NULL, "also keep each thread's latest calls, one by one"},
    [OPTION_SLOW] = {"slow", 0, "NAME=DURATION",
                     "also keep the timeline of that zone's slowest calls; may be repeated"},
    [OPTION_TRACE] = {"trace", 0, NULL, "keep every call of the whole run, in the file of -o"},
    [OPTION_REPEAT] = {"repeat", 0, "N",
                       "run it N times, and save each in the folder of -o, for `lapse diff`"},
    [OPTION_WARM_UP] = {"warm-up", 0, "N",
                        "runs that come before those, and are not kept; 1 by default"},
};

static bool ask_for_timeline(const struct invocation *invocation, const struct run *run,
                             struct slow_rules *slow, struct error *error)
{
    for (uint32_t i = 0; i < invocation->given.count; i++)
        if (invocation->given.at[i].index == OPTION_SLOW &&
            !slow_request_add(slow, invocation->given.at[i].value, error))
            return false;
    if (!run->engine->has_timeline && (slow->count > 0 || invocation->values[OPTION_TIMELINE])) {
        fail(error, "the %s engine keeps sums only, so it has no timeline.", run->engine->name);
        return advise(error, "Build the program with `lapse cc`, and leave out --engine.");
    }
    if (invocation->values[OPTION_TIMELINE])
        tracing_turn_on_timeline("1");
    /* The names of functions in the variable need looking up too. The library explains a wrong one.
     */
    const char *rules = getenv("LAPSE_SLOW");
    if (slow->count == 0 && rules && rules[0] != '@' && run->engine->has_timeline)
        slow_request_add(slow, rules, &(struct error){0});
    return slow_request_export(slow, run->command, error);
}

/* Only rank 1 speaks, as the name may well differ from rank to rank. */
static void warn_if_ranks_collide(void)
{
    struct launch launch = {0};
    rank_from_environment(&launch);
    if (launch.rank == 1)
        fputs("lapse: ranks that save under one name replace each other; -o FOLDER/ keeps all\n",
              stderr);
}

/* Sets `repeat->folder` if the output is a folder. */
static bool choose_output(const struct invocation *invocation, struct repeat *repeat,
                          struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    if (!option_number(invocation, OPTION_REPEAT, 1, &repeat->runs, error) ||
        !option_number(invocation, OPTION_WARM_UP, 0, &repeat->warm_ups, error))
        return false;
    if (repeat->runs > 0 ? !output : invocation->values[OPTION_WARM_UP] != NULL) {
        fail(error, repeat->runs > 0 ? "--repeat needs a folder for its runs."
                                     : "--warm-up comes before repeated runs.");
        return advise(error, "Give both --repeat N and -o FOLDER/.");
    }
    if (!output)
        return true;
    if (output_is_standard(output)) {
        fail(error, "standard output is the program's, so `lapse run` cannot save there.");
        return advise(error, "Give -o a file or a folder.");
    }
    bool ends_in_slash = output[0] && output[strlen(output) - 1] == '/';
    bool is_folder = ends_in_slash || source_is_folder(output);
    if (repeat->runs > 0 && !is_folder && source_is_profile_name(basename(output))) {
        fail(error, "--repeat saves a file for each run, and '%s' names only one.", output);
        return advise(error, "Give -o a folder.");
    }
    if (repeat->runs == 0 && !is_folder) {
        warn_if_ranks_collide();
        return output_check(output, error);
    }
    repeat->folder = output;
    return results_prepare(output, error);
}

/* A trace needs its name before the program has an id, so in a folder it has that of lapse. */
static bool ask_for_trace(const struct invocation *invocation, const struct repeat *repeat,
                          struct run *run, char path[PATH_MAX], struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    struct launch launch = {0};
    if (!invocation->values[OPTION_TRACE])
        return true;
    if (!output) {
        fail(error, "--trace needs a file to write to.");
        return advise(error, "Add -o FILE.");
    }
    if (repeat->runs > 0) {
        fail(error, "--trace keeps one run, and --repeat is for comparing sums.");
        return advise(error, "Leave out one of the two.");
    }
    if (!run->engine->has_timeline && !run->engine->has_rate) {
        fail(error, "the %s engine keeps sums only, so it has no trace.", run->engine->name);
        return advise(error, "Leave out --engine.");
    }
    rank_from_environment(&launch);
    snprintf(path, PATH_MAX, "%s", output);
    if (repeat->folder)
        results_name_for(path, repeat->folder, launch, (uint32_t)getpid());
    run->trace = trace_writer_create(path, error);
    return run->trace != NULL;
}

/* `path` has room for a name in the folder, or holds that of the trace. */
static bool save_run(struct run *run, const char *output, const char *folder, char path[PATH_MAX],
                     struct error *error)
{
    if (folder && !run->trace)
        results_name(path, folder, &run->profile);
    return !output || run_save(run, folder ? path : output, error);
}

/* Of a job's ranks, only the first and those that failed report, or thousands would. */
static bool report_run(const struct run *run, const char *folder, struct report_options report,
                       struct error *error)
{
    static char buffer[BUFSIZ];
    const struct launch *launch = &run->profile.processes.at[0].launch;
    bool is_of_a_rank = folder && launch->has_rank;
    if (is_of_a_rank && launch->rank > 0 && run->status == 0)
        return true;
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    if (!formats_write_report(stderr, REPORT_FORMAT_TEXT, &run->profile, report, error))
        return false;
    if (is_of_a_rank)
        fprintf(stderr, "\nThis is rank %u. `lapse report` on the folder compares all ranks.\n",
                launch->rank);
    return true;
}

static bool run_and_report(struct invocation *invocation, struct error *error)
{
    struct report_options report = {.query.limit = ROWS_BY_DEFAULT};
    struct run run = {.command = invocation->operands,
                      .clock = invocation->values[OPTION_CLOCK],
                      .calls = CALLS_NOT_SAID,
                      .event = invocation->values[OPTION_EVENT]};
    struct repeat repeat = {.warm_ups = 1};
    struct slow_rules slow = {.count = 0};
    char path[PATH_MAX];
    uint32_t clock;
    bool asks_about_zones =
        run.clock || invocation->values[OPTION_TIMELINE] || invocation->values[OPTION_SLOW];
    if (!option_choice(invocation, OPTION_CLOCK, &clock, error) ||
        !engines_ask_for_memory(invocation->values[OPTION_MEMORY], &run, error) ||
        !engines_choose(&run, invocation, OPTION_ENGINE, asks_about_zones, error) ||
        !option_number(invocation, OPTION_RATE, 1, &run.rate, error) ||
        !option_choice(invocation, OPTION_CALLS, &run.calls, error) ||
        !option_number(invocation, OPTION_TOP, 1, &report.query.limit, error) ||
        !ask_for_timeline(invocation, &run, &slow, error) ||
        !choose_output(invocation, &repeat, error) ||
        !ask_for_trace(invocation, &repeat, &run, path, error))
        return false;

    run.shows_progress = run.engine->is_slow;
    bool has_profile = repeat.runs ? repeat_run(&repeat, &run, error) : run_program(&run, error);
    bool is_saved = has_profile && (repeat.runs || save_run(&run, invocation->values[OPTION_OUTPUT],
                                                            repeat.folder, path, error));
    struct error aside;
    if (has_profile && !run_save_in_users_folder(&run, &aside)) {
        if (!invocation->values[OPTION_OUTPUT])
            run_keep_files(&run, &aside);
        error_print(&aside);
    }
    bool has_measure = has_profile && run_choose_measure(&run, error);
    bool is_reported = has_profile && report_run(&run, repeat.folder, report, error);
    if (is_reported && repeat.runs > 1)
        fprintf(stderr,
                "\nThis is the last of %u runs. `lapse diff` on the folder uses them all.\n",
                repeat.runs);
    if (has_profile)
        slow_request_check(&slow, &run.profile);
    invocation->status = run.status;
    run_finish(&run);
    return is_saved && has_measure && is_reported;
}

const struct command run_command = {
    .name = "run",
    .operands = "[OPTIONS] -- COMMAND...",
    .summary = "Run a program and report where its time went",
    .details = "The report goes to stderr and covers all child processes, also after a crash.\n"
               "Input, output and signals pass through, and the status is the program's own.\n"
               "A program that is linked with lapse gives its zones, and any other is sampled.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = -1,
    .run = run_and_report,
};
