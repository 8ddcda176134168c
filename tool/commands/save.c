/* lapse save: saves a running process's profile. */
#include "cli/output.h"
#include "commands/commands.h"
#include "commands/reading.h"

enum { OPTION_OUTPUT, OPTION_FOR, OPTION_RATE, OPTION_EVENT };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "where to save it; - is standard output"},
    [OPTION_FOR] = STRETCH_OPTION,
    [OPTION_RATE] = ATTACH_RATE_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
};

static bool save_profile(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    struct profile profile = {0};
    if (!output) {
        fail(error, "`lapse save` needs a file to save in.");
        return advise(error, "Add -o FILE.");
    }
    bool succeeded = output_check(output, error) &&
                     reading_keep(invocation, invocation->operands[0], &profile, error) &&
                     output_save(&profile, output, error);
    profile_free(&profile);
    return succeeded;
}

const struct command save_command = {
    .name = "save",
    .operands = "PID -o FILE",
    .summary = "Save a running process's profile as it is now",
    .details =
        "The process goes on undisturbed. Given another SOURCE, it saves a compact copy. Every\n"
        "measure is kept, and --event picks the one that is shown by default.\n\n" SOURCE_HELP,
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = save_profile,
};
