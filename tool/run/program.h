/* What can be told of a command before it runs. */
#ifndef LAPSE_RUN_PROGRAM_H
#define LAPSE_RUN_PROGRAM_H

#include "os/compiler.h"

#include <limits.h>

/* Looks for it as a shell does. If it fails, errno says why. */
bool program_find(const char *name, char path[PATH_MAX]);
/* Whether the program, one that it loads at the start, or one that a wrapper names, has lapse. */
bool program_has_lapse(char **command);

#endif
