/* Finds a file that the command shares with the programs of a run. */
#ifndef LAPSE_AGENT_SHARED_FILE_H
#define LAPSE_AGENT_SHARED_FILE_H

#include "agent/system.h"

#include <sys/stat.h>

/*
 * The address is an inode number and then a path in /proc, which may be another's by now. Returns
 * the path, or NULL.
 */
static inline const char *shared_file_find(const char *address, size_t *size)
{
    struct stat file = {0};
    uint64_t inode = 0;
    for (; *address >= '0' && *address <= '9'; address++)
        inode = inode * 10 + (uint64_t)(*address - '0');
    bool is_there =
        SYSTEM_CALL(SYS_stat, address, &file) == 0 && file.st_ino == inode && file.st_nlink == 0;
    *size = (size_t)file.st_size;
    return is_there ? address : NULL;
}

#endif
