/* The private folder where a run's processes keep their profiles. */
#ifndef LAPSE_RUN_FOLDER_H
#define LAPSE_RUN_FOLDER_H

#include "cli/error.h"

#include <limits.h>

struct run_folder {
    char path[PATH_MAX]; /* empty until it is created, and once it is closed */
    int descriptor;      /* locked, which tells other runs that the folder is in use */
    bool is_in_users_folder;
    bool is_kept;
};

/* Inside `users_folder`, unless that is NULL or of no use; otherwise in memory. */
bool run_folder_create(struct run_folder *folder, const char *users_folder, struct error *error);
bool run_folder_has_profiles(const struct run_folder *folder);
bool run_folder_is_recording(const struct run_folder *folder);
/* From now on no run removes it. The caller must tell the user where it is. */
void run_folder_keep(struct run_folder *folder);
/* Removes it, unless it is kept. */
void run_folder_close(struct run_folder *folder);
/* Of the folders that this user's killed runs left, names those with profiles, and removes the
 * rest. */
void run_folder_clear_abandoned(void);

#endif
