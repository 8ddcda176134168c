/* A folder that gathers a profile from each run: of repeats, or of the ranks of a job. */
#ifndef LAPSE_RUN_RESULTS_H
#define LAPSE_RUN_RESULTS_H

#include "cli/error.h"
#include "profile/profile.h"

#include <limits.h>

/* Creates the folder and its parents if they are missing, and fails now if it cannot be used. */
bool results_prepare(const char *folder, struct error *error);
/* A name in it that no other run has, on any host. */
void results_name_for(char path[PATH_MAX], const char *folder, struct launch launch, uint32_t pid);
/* The same, after the first process. */
void results_name(char path[PATH_MAX], const char *folder, const struct profile *profile);

#endif
