/* Finds the build of a module that ran, which may have been replaced, or be in a container. */
#ifndef LAPSE_SYMBOLS_WHEREABOUTS_H
#define LAPSE_SYMBOLS_WHEREABOUTS_H

#include "profile/profile.h"
#include "symbols/symbol_table.h"

struct whereabouts {
    char path[PATH_MAX + 64];
    char root[32]; /* the process's file system if it is running, or "" */
    struct build_id build_id;
    bool has_code;           /* as a debug file has not */
    enum binary_fault fault; /* if it is not found */
};

#define VDSO_PATH "[vdso]"
/* The kernel adds it to the path of a file that has lost its name. */
#define DELETED_MARK " (deleted)"

struct sought_binary {
    const char *path;
    const char *build_id; /* or "" */
    uint32_t pid;         /* of a process that has it loaded, or 0 */
    /* These tell it from another file at its path, even one with its build id. Each may be 0. */
    uint64_t inode, loaded_wall_ns;
    bool is_deleted;
};

/* Returns a descriptor of the ELF file, which may be a copy from the process's memory; or -1. */
int whereabouts_open(struct whereabouts *found, const struct sought_binary *sought);
/* From a path and a build id, as a profile has them. */
struct sought_binary whereabouts_of_module(struct text module, uint32_t pid);
/*
 * `module` is a path and a build id, as a profile has it, and `pid` a running process, or 0.
 * Returns whether it is found, and then `table` is open.
 */
bool whereabouts_find(struct whereabouts *found, struct text module, uint32_t pid,
                      struct symbol_table *table);

#endif
