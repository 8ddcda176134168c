/* What can be told of a command before it runs. */
#ifndef LAPSE_RUN_PROGRAM_H
#define LAPSE_RUN_PROGRAM_H

#include "os/compiler.h"

#include <limits.h>

/* Looks for it as a shell does. If it fails, errno says why. */
bool program_find(const char *name, char path[PATH_MAX]);

struct binary_visitor {
    void (*visit)(const char *path, void *context); /* may be NULL */
    void *context;
};

/*
 * Visits those that have lapse in them among the program, the programs that it wraps as `env` does,
 * and the libraries that these load at the start. Returns whether there are any.
 */
bool program_visit_profiled_parts(char **command, struct binary_visitor visitor);

#endif
