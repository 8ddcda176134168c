/* Saves a profile where the user asked for it. */
#ifndef LAPSE_CLI_OUTPUT_H
#define LAPSE_CLI_OUTPUT_H

#include "cli/error.h"
#include "profile/profile.h"

/* Fails now for what would fail after a long run. */
bool output_check(const char *path, struct error *error);
bool output_save(const struct profile *profile, const char *path, struct error *error);

#endif
