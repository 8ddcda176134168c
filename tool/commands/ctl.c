/* lapse ctl: switches, clears or prints a running process's profile. */
#include "commands/commands.h"
#include "formats/formats.h"
#include "record/settings/settings.h"
#include "run/slow.h"
#include "source/process.h"
#include "source/steer.h"

/* The first three are in the order of `changes`. */
#define ACTIONS "on|off|clear|print|timeline|slow"
enum { ACTION_PRINT = 3, ACTION_TIMELINE, ACTION_SLOW };

static bool print_figures(const struct mapped *mapped, struct error *error)
{
    struct profile profile = {0};
    bool succeeded = mapped_read(mapped, &profile, error) &&
                     formats_write_report(stdout, REPORT_FORMAT_TEXT, &profile,
                                          (struct report_options){0}, error);
    profile_free(&profile);
    return succeeded;
}

static bool send_slow_rules(const struct mapped *mapped, const struct slow_rules *rules,
                            struct error *error)
{
    struct profile profile = {0};
    bool succeeded =
        slow_request_send(rules, mapped, error) && mapped_read(mapped, &profile, error);
    if (succeeded)
        slow_request_check_names(rules, &profile);
    profile_free(&profile);
    return succeeded;
}

static bool control_process(struct invocation *invocation, struct error *error)
{
    static const enum control_change changes[] = {CONTROL_ON, CONTROL_OFF, CONTROL_CLEAR};
    struct mapped mapped;
    uint32_t action;
    if (!find_choice(ACTIONS, invocation->operands[1], &action)) {
        fail(error, "`lapse ctl` cannot '%s'.", invocation->operands[1]);
        return advise(error, "Usage: lapse ctl PID " ACTIONS ".");
    }
    bool keeps_timeline = true;
    const char *state = invocation->operands[2];
    struct slow_rules slow = {0};
    if (action == ACTION_SLOW && !slow_request_add(&slow, state ? state : "", error))
        return false;
    if (action != ACTION_SLOW && state &&
        (action != ACTION_TIMELINE || !settings_parse_switch(state, &keeps_timeline))) {
        fail(error, "`lapse ctl` did not expect '%s'.", state);
        return advise(error, "Only timeline and slow take another word.");
    }
    if (!process_open_named(&mapped, invocation->operands[0], error))
        return false;
    bool succeeded = action == ACTION_PRINT      ? print_figures(&mapped, error)
                     : action == ACTION_SLOW     ? send_slow_rules(&mapped, &slow, error)
                     : action == ACTION_TIMELINE ? steer_timeline(&mapped, keeps_timeline, error)
                                                 : steer(&mapped, changes[action], error);
    mapped_close(&mapped);
    return succeeded;
}

const struct command ctl_command = {
    .name = "ctl",
    .operands = "PID " ACTIONS " [on|off|NAME=DURATION]",
    .summary = "Switch a running process's recording, clear its figures, or print them here",
    .details =
        "It works on a busy, hung or stopped process. `timeline` starts to keep each thread's\n"
        "latest calls, and `timeline off` stops. `slow request=20ms` also keeps the slowest calls\n"
        "of that zone that take longer, for `lapse report PID --view slow`.",
    .fewest_operands = 2,
    .most_operands = 3,
    .run = control_process,
};
