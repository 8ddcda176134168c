/* Takes the place of malloc and its kin, and passes each call on to the program's allocator. */
#ifndef LAPSE_MEMORY_WRAPPERS_H
#define LAPSE_MEMORY_WRAPPERS_H

#include "os/compiler.h"

/* Until then, and unless `is_wanted`, calls are only passed on. */
void wrappers_start(bool is_wanted, char **environment);

#endif
