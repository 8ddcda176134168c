/* Finds the build of a module that ran, which may have been replaced, or be in a container. */
#ifndef LAPSE_SYMBOLS_WHEREABOUTS_H
#define LAPSE_SYMBOLS_WHEREABOUTS_H

#include "profile/profile.h"
#include "symbols/symbol_table.h"

struct whereabouts {
    char path[PATH_MAX + 64];
    char root[32];           /* the process's file system if it is running, or "" */
    bool has_code;           /* as a debug file has not */
    enum binary_fault fault; /* if it is not found */
};

/*
 * `module` is a path and a build id, as a profile has it, and `pid` a running process, or 0.
 * Returns whether it is found, and then `table` is open.
 */
bool whereabouts_find(struct whereabouts *found, struct text module, uint32_t pid,
                      struct symbol_table *table);

#endif
