/* POSIX: os_save_file for content that is too large to hold in memory. */
#ifndef LAPSE_OS_POSIX_SAVING_H
#define LAPSE_OS_POSIX_SAVING_H

#include "os/compiler.h"

/* Every function here returns 0 or an errno value. */
struct posix_content {
    int (*write)(int descriptor, const void *subject);
    const void *subject;
};

INTERNAL int posix_save_file(const char *path, struct posix_content content);
INTERNAL int posix_write_all(int descriptor, const char *bytes, size_t size);

#endif
