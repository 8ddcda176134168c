/*
 * Gets the agent into a program that is about to start. The command uses this for the first
 * program and the agent for all later ones, perhaps after vfork, so it allocates nothing.
 */
#ifndef LAPSE_AGENT_PRELOAD_H
#define LAPSE_AGENT_PRELOAD_H

#include "agent/reach.h"
#include "agent/variables.h"

/* With `searches`, a name without a slash is looked for in PATH. */
enum reach preload_reach(const char *program, bool searches);
/* These two return a changed environment, which lies in `room`. */
char **preload_add(const struct preload *preload, char *const *environment, char **room);
char **preload_remove(const struct preload *preload, char *const *environment, char **room);

#endif
