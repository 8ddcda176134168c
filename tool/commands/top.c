/* lapse top: watches a profile in the terminal. */
#include "tui/top.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "tui/picker.h"
#include "tui/screen.h"

#include <string.h>

enum { OPTION_RATE, OPTION_EVENT };

static const struct command_option options[] = {
    [OPTION_RATE] = ATTACH_RATE_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
};

static bool watch(struct invocation *invocation, struct error *error)
{
    const char *source = invocation->operands[0];
    struct top top = {.event = invocation->values[OPTION_EVENT]};
    char picked[16];
    /* A wrong source is explained before the screen is taken over. */
    bool succeeded = option_number(invocation, OPTION_RATE, 1, &top.rate, error) &&
                     (!source || top_open(&top, source, error));
    /* The profile has been copied by now, and the keys must come from the terminal. */
    if (succeeded && source && strcmp(source, "-") == 0 && !freopen("/dev/tty", "r", stdin))
        succeeded = fail(error, "`lapse top` needs a terminal.");
    if (succeeded && (succeeded = screen_open(error))) {
        uint32_t pid = source ? 0 : picker_choose_process();
        snprintf(picked, sizeof picked, "%u", pid);
        if (source || pid != 0)
            succeeded = (source || top_open(&top, picked, error)) && top_run(&top, error);
        screen_close();
    }
    top_close(&top);
    return succeeded;
}

const struct command top_command = {
    .name = "top",
    .operands = "[SOURCE]",
    .summary = "Watch a running process, or browse a profile, in the terminal",
    .details = SOURCE_HELP
    "\n\n"
    "Without one, it offers the processes that `lapse ps` finds. Press ? for the keys.",
    .options = options,
    .option_count = COUNT_OF(options),
    .most_operands = 1,
    .run = watch,
};
