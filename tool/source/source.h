/* Reads what a user names as a SOURCE: a profile file, or a folder of them. */
#ifndef LAPSE_SOURCE_SOURCE_H
#define LAPSE_SOURCE_SOURCE_H

#include "cli/error.h"
#include "profile/profile.h"

bool source_read(const char *source, struct profile *profile, struct error *error);
/* Reads every *.lapse file in the folder, the oldest process first. There may be none. */
bool source_read_folder(const char *folder, struct profile *profile, struct error *error);
bool source_is_profile_name(const char *name);

#endif
