/* What a stub may change before a function starts, because nothing can read it any more. */
#ifndef LAPSE_COUNT_LIVENESS_H
#define LAPSE_COUNT_LIVENESS_H

#include "count/code_map.h"

/* A function does not read the flags that it is entered with, but a piece of one may. */
bool liveness_flags_are_free(const struct code_map *map, const struct function *function);
/* A register that is set on every path before it is read and before a return, or -1. */
int liveness_free_register(const struct code_map *map, const struct function *function);

#endif
