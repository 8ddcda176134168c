/*
 * Gets the counter into a program that is about to start, and hides the means from that program.
 * The command does the first for the first program, and the counter for all later ones, perhaps
 * after vfork, so nothing here allocates.
 */
#ifndef LAPSE_COUNT_ENVIRONMENT_H
#define LAPSE_COUNT_ENVIRONMENT_H

#include "agent/variables.h"

#define EXCHANGE_VARIABLE "LAPSE_COUNTS"
#define COUNTER_VARIABLE "LAPSE_COUNTER"

/* Returns a longer environment, which lies in `room`. That holds what preload_room says. */
char **environment_add_counter(const struct preload *counter, char *const *environment,
                               char **room);
/* For the environment that a process started with. Returns false if it is not as that made it. */
bool environment_hide_counter(char **environment, struct preload *counter);

#endif
