#include "cli/command.h"

#include "cli/suggest.h"
#include "os/os.h"
#include "text/duration.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_OPTION_CODE = 256 };

const struct command_option help_option = {"help", 'h', NULL, "show this help"};

static bool point_to_help(const struct command *command, struct error *error)
{
    return advise(error, "Usage: lapse %s%s%s    (`lapse %s --help` says more)", command->name,
                  command->operands[0] ? " " : "", command->operands, command->name);
}

static bool refuse_option(const struct command *command, const char *argument, struct error *error)
{
    char typed[80];
    /* Inside a word of several letters, `argument` is still the word before it. */
    if (optopt != 0 && optopt < FIRST_OPTION_CODE && optopt != help_option.letter)
        snprintf(typed, sizeof typed, "-%c", optopt);
    else
        snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument, "="), argument);
    struct suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    for (size_t i = 0; i < command->option_count; i++)
        suggestion_consider(&suggestion, command->options[i].name);
    suggestion_consider(&suggestion, help_option.name);
    if (suggestion.best && suggestion.distance == 0 && strchr(argument, '='))
        return fail(error, "--%s takes no value.", suggestion.best);
    fail(error, "`lapse %s` has no option %s.", command->name, typed);
    return suggestion.best ? advise(error, "Did you mean --%s?", suggestion.best)
                           : point_to_help(command, error);
}

static size_t option_of_code(const struct command *command, int code)
{
    size_t index = 0;
    while (index < command->option_count && code != FIRST_OPTION_CODE + (int)index &&
           code != command->options[index].letter)
        index++;
    return index;
}

static bool check_operands(const struct invocation *invocation, struct error *error)
{
    const struct command *command = invocation->command;
    if (invocation->operand_count < command->fewest_operands)
        fail(error, "`lapse %s` needs more arguments.", command->name);
    else if (command->most_operands >= 0 && invocation->operand_count > command->most_operands)
        fail(error, "`lapse %s` did not expect '%s'.", command->name,
             invocation->operands[command->most_operands]);
    else
        return true;
    return point_to_help(command, error);
}

bool command_parse(const struct command *command, int count, char **arguments,
                   struct invocation *invocation, struct error *error)
{
    struct option long_options[COMMAND_OPTIONS_MAX + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * COMMAND_OPTIONS_MAX + 4];
    char *letter = stpcpy(letters, command->most_operands < 0 ? "+:h" : ":h");
    for (size_t i = 0; i < command->option_count; i++) {
        const struct command_option *option = &command->options[i];
        long_options[i + 1] = (struct option){option->name,
                                              option_needs_value(option) ? required_argument
                                              : option->value            ? optional_argument
                                                                         : no_argument,
                                              NULL, FIRST_OPTION_CODE + (int)i};
        if (option->letter)
            letter += sprintf(letter, "%c%s", option->letter, option->value ? ":" : "");
    }
    *invocation = (struct invocation){.command = command};
    for (int code; (code = getopt_long(count, arguments, letters, long_options, NULL)) != -1;) {
        size_t index = option_of_code(command, code == ':' ? optopt : code);
        if (code == 'h')
            invocation->wants_help = true;
        else if (index == command->option_count)
            return refuse_option(command, arguments[optind - 1], error);
        else if (code == ':')
            return fail(error, "%s needs a value: %s.", arguments[optind - 1],
                        command->options[index].value);
        else if (!ARRAY_APPEND(invocation->given, (struct given_option){index, optarg}))
            return fail_for_memory(error);
        else
            invocation->values[index] = optarg ? optarg : "";
    }
    invocation->operands = arguments + optind;
    invocation->operand_count = count - optind;
    return invocation->wants_help || check_operands(invocation, error);
}

void command_print_help(FILE *to, const struct command *command)
{
    enum { HELP_COLUMN = 24 };
    fprintf(to, "Usage: lapse %s%s%s\n\n%s.\n", command->name, command->operands[0] ? " " : "",
            command->operands, command->summary);
    if (command->details)
        fprintf(to, "\n%s\n", command->details);
    fputs("\nOptions:\n", to);
    for (size_t i = 0; i <= command->option_count; i++) {
        const struct command_option *option =
            i < command->option_count ? &command->options[i] : &help_option;
        int width = option->letter ? fprintf(to, "  -%c, ", option->letter) : fprintf(to, "      ");
        width += fprintf(to, "--%s%s%s", option->name, option_needs_value(option) ? " " : "",
                         option->value ? option->value : "");
        bool fits = width <= HELP_COLUMN - 2;
        fprintf(to, "%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? width : 0), "",
                option->help);
    }
}

bool find_choice(const char *choices, const char *word, uint32_t *position)
{
    for (uint32_t at = 0; *choices; at++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncasecmp(choices, word, length) == 0) {
            *position = at;
            return true;
        }
        choices += length + (choices[length] == '|');
    }
    return false;
}

const char *option_named(const struct invocation *invocation, const char *name)
{
    for (size_t i = 0; i < invocation->command->option_count; i++)
        if (strcmp(invocation->command->options[i].name, name) == 0)
            return invocation->values[i];
    return NULL;
}

bool option_choice(const struct invocation *invocation, size_t option, uint32_t *position,
                   struct error *error)
{
    const struct command_option *row = &invocation->command->options[option];
    const char *value = invocation->values[option];
    if (!value || find_choice(row->value, value, position))
        return true;
    fail(error, "--%s cannot be '%s'.", row->name, value);
    return advise(error, "Use one of %s.", row->value);
}

bool option_number(const struct invocation *invocation, size_t option, uint32_t smallest,
                   uint32_t *number, struct error *error)
{
    const char *value = invocation->values[option];
    if (!value)
        return true;
    char *end;
    long long parsed = strtoll(value, &end, 10);
    if (end != value && *end == '\0' && parsed >= smallest) {
        *number = (uint32_t)smaller_of((uint64_t)parsed, INT32_MAX);
        return true;
    }
    fail(error, "--%s cannot be '%s'.", invocation->command->options[option].name, value);
    return advise(error, "Give a whole number, %u or more.", smallest);
}

bool option_duration(const struct invocation *invocation, size_t option, uint64_t *ns,
                     struct error *error)
{
    const char *value = invocation->values[option];
    if (!value || parse_duration(value, NS_PER_SECOND, ns))
        return true;
    fail(error, "--%s cannot be '%s'.", invocation->command->options[option].name, value);
    return advise(error, "Give a duration, such as 10s, 250ms or 1.5min.");
}

bool option_percent(const struct invocation *invocation, size_t option, double *percent,
                    struct error *error)
{
    const char *value = invocation->values[option];
    if (!value)
        return true;
    char *end;
    *percent = strtod(value, &end);
    if (end != value && *percent >= 0 && isfinite(*percent) && end[strspn(end, " %")] == '\0')
        return true;
    fail(error, "--%s cannot be '%s'.", invocation->command->options[option].name, value);
    return advise(error, "Give a percentage of 0 or more, such as 5 or 2.5.");
}
