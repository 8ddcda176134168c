/* os_command_line for the systems that keep the arguments as a list. */
#ifndef LAPSE_OS_ARGUMENTS_H
#define LAPSE_OS_ARGUMENTS_H

#include "os/compiler.h"

#include <string.h>

static inline size_t os_pack_arguments(char *text, size_t size, char *const *arguments)
{
    size_t used = 0;
    for (; *arguments && used < size; arguments++) {
        size_t length = strnlen(*arguments, size - used - 1);
        memcpy(text + used, *arguments, length);
        used += length;
        text[used++] = '\0';
    }
    return used;
}

#endif
