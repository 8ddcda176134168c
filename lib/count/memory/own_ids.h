/* The ids by which the command knows this thread. In a PID namespace they are not its own. */
#ifndef LAPSE_MEMORY_OWN_IDS_H
#define LAPSE_MEMORY_OWN_IDS_H

#include "os/compiler.h"

struct own_ids {
    uint32_t pid, tid;
};

/* Once the command has been reached through /proc, which shows that /proc has its ids. */
void own_ids_start(void);
struct own_ids own_ids_find(void);

#endif
