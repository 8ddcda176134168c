/* Each of these writes one manual page or one shell's completions. */
#ifndef LAPSE_HELP_WRITERS_H
#define LAPSE_HELP_WRITERS_H

#include "cli/command.h"

struct command_list {
    const struct command *const *at;
    size_t count;
    const char *purpose; /* a sentence without its full stop, as a command's summary is */
};

void man_write_overview(FILE *to, struct command_list commands);
void man_write_command(FILE *to, const struct command *command);
void bash_write_completion(FILE *to, struct command_list commands);
void zsh_write_completion(FILE *to, struct command_list commands);

#endif
