/* The private folder in memory where a run's processes keep their profiles. */
#ifndef LAPSE_RUN_FOLDER_H
#define LAPSE_RUN_FOLDER_H

#include "cli/error.h"

#include <limits.h>

struct run_folder {
    char path[PATH_MAX];
    int descriptor; /* locked, which tells later runs that the folder is in use */
};

/* Also clears away what killed runs of this user left. */
bool run_folder_create(struct run_folder *folder, struct error *error);
void run_folder_remove(struct run_folder *folder);
/* Leaves it behind under a name that later runs do not clear, and updates `path`. */
void run_folder_keep(struct run_folder *folder);

#endif
