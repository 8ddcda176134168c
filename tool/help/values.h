/* Tells from the words of a command's help what a shell can offer for each value. */
#ifndef LAPSE_HELP_VALUES_H
#define LAPSE_HELP_VALUES_H

#include "cli/command.h"
#include "text/safe_text.h"

enum value_kind {
    VALUE_TEXT, /* nothing */
    VALUE_CHOICE,
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_PID,
    VALUE_SOURCE,
    VALUE_COMMAND, /* the rest of the line */
    VALUE_KINDS
};

struct value {
    enum value_kind kind;
    struct text word; /* for a choice, the words with | between them */
    bool repeats;
};

/* The option must take one. */
struct value value_of_option(const struct command_option *option);
/* Start `rest` at the command's `operands`. Returns false after the last. */
bool value_of_next_operand(const struct command *command, const char **rest, struct value *value);

#endif
