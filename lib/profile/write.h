/* Saves a profile: a compact region for each process, one after another. */
#ifndef LAPSE_PROFILE_WRITE_H
#define LAPSE_PROFILE_WRITE_H

#include "profile/profile.h"

/* The bytes must be freed, also after an error. Returns 0 or an errno value. */
INTERNAL int profile_encode(const struct profile *profile, uint32_t first_process, uint32_t count,
                            void **bytes, size_t *size);
/* Writes the file whole or not at all. Returns 0 or an errno value. */
INTERNAL int profile_save(const struct profile *profile, const char *path);

#endif
