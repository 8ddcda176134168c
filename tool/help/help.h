/* Manual pages and shell completions, made from the tables that --help prints. */
#ifndef LAPSE_HELP_HELP_H
#define LAPSE_HELP_HELP_H

#include "help/writers.h"

/* Writes them all into a folder that exists. */
bool help_write_files(struct command_list commands, const char *folder, struct error *error);

#endif
