/* Lets a test stand in for `lapse run`, whose page the library reads its ticks from. */
#ifndef LAPSE_TESTS_TICK_PAGE_H
#define LAPSE_TESTS_TICK_PAGE_H

#include "clock/tick.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* `path` is a template for mkstemp, and the caller removes the file. Returns the tick. */
static inline region_u64 *own_the_tick_page(char *path)
{
    static char variable[64];
    if (ftruncate(mkstemp(path), sizeof(struct tick_page)) != 0)
        abort();
    snprintf(variable, sizeof variable, "%s=%s", TICK_PAGE_VARIABLE, path);
    putenv(variable);
    return os_map_existing(path, sizeof(struct tick_page));
}

#endif
