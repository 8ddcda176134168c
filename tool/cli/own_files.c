#include "cli/own_files.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool own_file_find(enum own_folder folder, const char *name, const char *user, char found[PATH_MAX],
                   struct error *error)
{
    /* The second of each is where the build tree has it. */
    static const char *const places[][2] = {[OWN_LIBRARY] = {INSTALLED_LIB, "../lib"},
                                            [OWN_INCLUDE] = {INSTALLED_INCLUDE, "../include"}};
    char own[PATH_MAX];
    char path[2 * PATH_MAX];
    const char *own_folder = realpath("/proc/self/exe", own) ? dirname(own) : ".";
    for (size_t i = 0; i < COUNT_OF(places[folder]); i++) {
        snprintf(path, sizeof path, "%s/%s/%s", own_folder, places[folder][i], name);
        if (realpath(path, found) && access(found, R_OK) == 0)
            return true;
    }
    fail(error, "%s needs %s/%s/%s, which is missing.", user, own_folder, places[folder][0], name);
    return advise(error, "Install all of lapse with `cmake --install`, not the command alone.");
}

int own_file_fit_for_preload(char path[PATH_MAX])
{
    if (!strpbrk(path, " :$"))
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    snprintf(path, PATH_MAX, "/proc/%d/fd/%d", getpid(), descriptor);
    return descriptor;
}
