/* A subcommand is a table of options and a function. Parsing and help come from the table. */
#ifndef LAPSE_CLI_COMMAND_H
#define LAPSE_CLI_COMMAND_H

#include "cli/error.h"
#include "profile/containers.h"

#include <stdio.h>

enum { COMMAND_OPTIONS_MAX = 16 };

struct command_option {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* how help shows it; "[=…]" if it may be left out, NULL if there is none */
    const char *help;
};

static inline bool option_needs_value(const struct command_option *option)
{
    return option->value && !(option->value[0] == '[' && option->value[1] == '=');
}

struct given_option {
    size_t index;
    const char *value;
};

struct invocation {
    const struct command *command;
    const char
        *values[COMMAND_OPTIONS_MAX]; /* by the option's index; "" for a flag; NULL if absent */
    char **operands;                  /* ends in NULL */
    int operand_count;
    ARRAY_OF(struct given_option) given; /* in order, for options that may be repeated */
    bool wants_help;
    int status; /* to exit with */
};

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details;
    const struct command_option *options;
    size_t option_count;
    int fewest_operands;
    int most_operands; /* -1: the rest of the line is another program's */
    bool (*run)(struct invocation *invocation, struct error *error);
};

/* Every command has it. */
extern const struct command_option help_option;

/* `arguments` begins with the command's name. */
bool command_parse(const struct command *command, int count, char **arguments,
                   struct invocation *invocation, struct error *error);
void command_print_help(FILE *to, const struct command *command);

/* Its value; NULL if it is absent, or the command has no such option. */
const char *option_named(const struct invocation *invocation, const char *name);

/* These leave the result alone if the option is absent. */
/* The value must be one of the words that help shows for it, such as "flat|tree|graph". */
bool option_choice(const struct invocation *invocation, size_t option, uint32_t *position,
                   struct error *error);
bool option_number(const struct invocation *invocation, size_t option, uint32_t smallest,
                   uint32_t *number, struct error *error);
bool option_percent(const struct invocation *invocation, size_t option, double *percent,
                    struct error *error);
/* Such as 10s, 250ms or 1.5min; a bare number is seconds. */
bool option_duration(const struct invocation *invocation, size_t option, uint64_t *ns,
                     struct error *error);

/* Finds `word`, in any letter case, among words with | between them. */
bool find_choice(const char *choices, const char *word, uint32_t *position);

#endif
