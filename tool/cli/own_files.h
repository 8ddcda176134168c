/* Finds what is installed with the command from the command's own place, in the build tree too. */
#ifndef LAPSE_CLI_OWN_FILES_H
#define LAPSE_CLI_OWN_FILES_H

#include "cli/error.h"

#include <limits.h>

enum own_folder { OWN_LIBRARY, OWN_INCLUDE };

/* `user` is what needs the file, for the error. */
bool own_file_find(enum own_folder folder, const char *name, const char *user, char found[PATH_MAX],
                   struct error *error);

#endif
