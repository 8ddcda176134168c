/* Gives a forked child a profile of its own, with the inherited zones open. */
#ifndef LAPSE_RECORD_EVENTS_FORK_H
#define LAPSE_RECORD_EVENTS_FORK_H

#include "os/compiler.h"

/* Every copy of the library does this, as any may be unloaded; the first handler does the work. */
INTERNAL void fork_install_handlers(void);

#endif
