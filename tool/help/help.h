/* Manual pages and shell completions, made from the tables that --help prints. */
#ifndef LAPSE_HELP_HELP_H
#define LAPSE_HELP_HELP_H

#include "cli/command.h"

struct command_list {
    const struct command *const *at;
    size_t count;
    const char *purpose; /* a sentence without its full stop, as a command's summary is */
};

/* Writes them all into a folder that exists. */
bool help_write_files(struct command_list commands, const char *folder, struct error *error);

void man_write_overview(FILE *to, struct command_list commands);
void man_write_command(FILE *to, const struct command *command);
void bash_write_completion(FILE *to, struct command_list commands);
void zsh_write_completion(FILE *to, struct command_list commands);

#endif
