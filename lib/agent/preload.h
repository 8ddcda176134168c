/*
 * Gets the agent into a program that is about to start. The command uses this for the first
 * program and the agent for all later ones, perhaps after vfork, so it allocates nothing.
 */
#ifndef LAPSE_AGENT_PRELOAD_H
#define LAPSE_AGENT_PRELOAD_H

#include "os/compiler.h"

enum reach {
    REACH_YES,     /* also what cannot be run at all */
    REACH_IGNORES, /* static or set-user-id: the variables do no harm, and serve its children */
    REACH_FOREIGN, /* it has another loader, which would complain of the agent */
};

struct preload {
    const char *agent;   /* its path */
    const char *address; /* the value for CHANNEL_VARIABLE */
};

/* With `searches`, a name without a slash is looked for in PATH. */
enum reach preload_reach(const char *program, bool searches);
/* NULL if it is not set. */
const char *preload_variable(char *const *environment, const char *name);
/* How many pointers the room for a changed environment must hold. */
size_t preload_room(const struct preload *preload, char *const *environment);
/* These two return a changed environment, which lies in `room`. */
char **preload_add(const struct preload *preload, char *const *environment, char **room);
char **preload_remove(const struct preload *preload, char *const *environment, char **room);

#endif
