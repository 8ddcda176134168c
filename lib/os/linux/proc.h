/* Reads the small text files under /proc and /sys. */
#ifndef LAPSE_OS_LINUX_PROC_H
#define LAPSE_OS_LINUX_PROC_H

#include "os/compiler.h"

#include <fcntl.h>
#include <unistd.h>

/* Returns the length read, or 0. The text ends in NUL. */
static inline size_t read_system_file(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, text, size - 1);
        close(descriptor);
    }
    length = length > 0 ? length : 0;
    text[length] = '\0';
    return (size_t)length;
}

#endif
