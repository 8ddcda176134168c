/* The files that a SOURCE stands for. */
#ifndef LAPSE_SOURCE_MEMBERS_H
#define LAPSE_SOURCE_MEMBERS_H

#include "cli/error.h"
#include "profile/containers.h"

/* `lapse run` records in a folder of this name and six more letters, which is part of its parent.
 */
#define RUN_FOLDER_PREFIX "lapse-run-"

/* Their paths. Zero is an empty list. */
struct source_members {
    char **at;
    uint32_t count, capacity;
};

/* A folder's profiles, by name, of which it must have one; anything else as it is. */
bool source_list(const char *source, struct source_members *files, struct error *error);
/* Only the folder's *.lapse files. There may be none. */
bool source_list_profiles(const char *folder, struct source_members *files, struct error *error);
void source_members_free(struct source_members *files);
bool source_is_folder(const char *source);
bool source_is_profile_name(const char *name);
bool source_is_callgrind_name(const char *name);
bool source_is_run_folder_name(const char *name);

#endif
