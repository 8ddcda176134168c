/* Reads what a user names as a SOURCE: a process id, a profile file, or a folder of them. */
#ifndef LAPSE_SOURCE_SOURCE_H
#define LAPSE_SOURCE_SOURCE_H

#include "source/mapped.h"

bool source_read(const char *source, struct profile *profile, struct error *error);
/* Opens a process, or a file that a running process writes. For any other source, `bytes` is NULL.
 */
bool source_open_if_live(const char *source, struct mapped *mapped, struct error *error);
/* Watches a live source for so long, or until it ends, and keeps only that stretch's figures. */
bool source_read_stretch(const char *source, uint64_t ns, struct profile *profile,
                         struct error *error);
/* Reads every *.lapse file in the folder, the oldest process first. There may be none. */
bool source_read_folder(const char *folder, struct profile *profile, struct error *error);
bool source_is_profile_name(const char *name);

#endif
