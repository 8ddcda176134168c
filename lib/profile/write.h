/* Saves a profile: a compact region for each process, one after another. */
#ifndef LAPSE_PROFILE_WRITE_H
#define LAPSE_PROFILE_WRITE_H

#include "profile/profile.h"

/* Writes the file whole or not at all. Returns 0 or an errno value. */
INTERNAL int profile_save(const struct profile *profile, const char *path);

#endif
