#include "agent/variables.h"

#include <string.h>

const char *preload_value(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *preload_variable(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (preload_value(*environment, name))
            return preload_value(*environment, name);
    return NULL;
}

size_t preload_entries(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

size_t preload_room(const struct preload *preload, char *const *environment)
{
    enum { ROOM_FOR_NAMES = 128 };
    const char *libraries = preload_variable(environment, "LD_PRELOAD");
    const char *options = preload_variable(environment, "ASAN_OPTIONS");
    size_t bytes = ROOM_FOR_NAMES + 2 * strlen(preload->agent) + strlen(preload->address) +
                   (libraries ? strlen(libraries) : 0) + (options ? strlen(options) : 0);
    return preload_entries(environment) + MOST_ADDED_ENTRIES + 1 + bytes / sizeof(char *);
}
