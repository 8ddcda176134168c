/* Keeps up with the binaries that the loader maps, and has each counted before it runs. */
#ifndef LAPSE_COUNT_BINARIES_H
#define LAPSE_COUNT_BINARIES_H

#include "count/plan.h"

#include <link.h>

/* With an uncounted_reason, none is changed, and the command is told that they run uncounted. */
void binaries_follow(const struct r_debug *loader, uint32_t uncounted);
/* As plan_find_origin, for any of them. It takes no lock. */
bool binaries_find_origin(uint64_t address, uint64_t *original);

#endif
