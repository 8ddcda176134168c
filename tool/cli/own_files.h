/* Finds what is installed with the command from the command's own place, in the build tree too. */
#ifndef LAPSE_CLI_OWN_FILES_H
#define LAPSE_CLI_OWN_FILES_H

#include "cli/error.h"

#include <limits.h>

enum own_folder { OWN_LIBRARY, OWN_INCLUDE };

/* `user` is what needs the file, for the error. */
bool own_file_find(enum own_folder folder, const char *name, const char *user, char found[PATH_MAX],
                   struct error *error);
/*
 * The loader splits LD_PRELOAD at a space or a colon. Such a path is replaced with that of a
 * descriptor, which is returned. Otherwise it returns -1.
 */
int own_file_fit_for_preload(char path[PATH_MAX]);

#endif
