#include "help/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *const placeholders[VALUE_KINDS] = {
    [VALUE_TEXT] = "FUNCTION", [VALUE_FILE] = "FILE|STEM", [VALUE_FOLDER] = "FOLDER",
    [VALUE_PID] = "PID",       [VALUE_SOURCE] = "SOURCE",  [VALUE_COMMAND] = "COMMAND|COMPILER",
};

/* Of SOURCE|BINARY, the first decides. */
static struct value value_of_word(struct text word, enum value_kind otherwise)
{
    char first[32];
    uint32_t position;
    snprintf(first, sizeof first, "%.*s", (int)strcspn(word.bytes, "|]. "), word.bytes);
    if (islower((unsigned char)first[0]))
        return (struct value){VALUE_CHOICE, word, false};
    for (enum value_kind kind = 0; kind < VALUE_KINDS; kind++)
        if (placeholders[kind] && find_choice(placeholders[kind], first, &position))
            return (struct value){kind, word, false};
    return (struct value){otherwise, word, false};
}

struct value value_of_option(const struct command_option *option)
{
    return value_of_word(text_of_string(option->value), VALUE_TEXT);
}

static struct text next_word(const char **rest)
{
    const char *start = *rest + strspn(*rest, " [");
    *rest = start + strcspn(start, " ");
    return (struct text){start, strcspn(start, " ].")};
}

static bool is_word(struct text word, const char *wanted)
{
    return word.length == strlen(wanted) && strncmp(word.bytes, wanted, word.length) == 0;
}

static bool takes_value(const struct command *command, struct text word)
{
    for (size_t i = 0; i < command->option_count; i++) {
        const struct command_option *option = &command->options[i];
        if (word.length == 2
                ? word.bytes[1] == option->letter
                : word.length > 2 &&
                      is_word((struct text){word.bytes + 2, word.length - 2}, option->name))
            return option_needs_value(option);
    }
    return false;
}

bool value_of_next_operand(const struct command *command, const char **rest, struct value *value)
{
    for (struct text word; (word = next_word(rest)).length > 0;) {
        if (word.bytes[0] == '-' && takes_value(command, word))
            next_word(rest);
        if (word.bytes[0] == '-' || is_word(word, "OPTIONS"))
            continue;
        *value = value_of_word(word, VALUE_FILE);
        value->repeats = word.bytes[word.length] == '.';
        if (value->kind == VALUE_COMMAND)
            *rest = "";
        return true;
    }
    return false;
}
