/* Finds the word that a user most likely meant. */
#ifndef LAPSE_CLI_SUGGEST_H
#define LAPSE_CLI_SUGGEST_H

#include "os/compiler.h"

/* Start with only `typed` set. `best` stays NULL while no candidate is close. */
struct suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);

#endif
