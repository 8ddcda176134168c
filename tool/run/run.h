/* Runs a program to its end, and gathers the profiles of all its processes. */
#ifndef LAPSE_RUN_RUN_H
#define LAPSE_RUN_RUN_H

#include "profile/profile.h"
#include "run/folder.h"

/* `clock` may be NULL. Sets `status` once the program has run. The caller removes the folder. */
bool run_program(char **command, const char *clock, struct run_folder *folder,
                 struct profile *profile, int *status, struct error *error);

#endif
