/* Reads an environment that need not be this process's, and sizes a changed one. */
#ifndef LAPSE_AGENT_VARIABLES_H
#define LAPSE_AGENT_VARIABLES_H

#include "os/compiler.h"

/* Without it, a program built with gcc's ASan exits when any library is preloaded. */
#define ASAN_OPTION "verify_asan_link_order=0"

enum { MOST_ADDED_ENTRIES = 4 };

struct preload {
    const char *agent;   /* its path */
    const char *address; /* of the file that it shares with the command */
};

/* These two return NULL if no entry sets that variable. */
const char *preload_value(const char *entry, const char *name);
const char *preload_variable(char *const *environment, const char *name);
size_t preload_entries(char *const *environment);
/* How many pointers the room for a changed environment must hold. */
size_t preload_room(const struct preload *preload, char *const *environment);

#endif
