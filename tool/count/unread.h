/* The bytes that no branch was followed into: padding, data, and code without unwind information.
 */
#ifndef LAPSE_COUNT_UNREAD_H
#define LAPSE_COUNT_UNREAD_H

#include "count/code_map.h"

/* Returns the first address that is not unread padding, or `end`. */
uint32_t unread_skip_padding(const struct code_map *map, uint32_t at, uint32_t end);
/* A function runs on to this address after its end. */
void unread_run_into(struct code_map *map, uint32_t at);
/* Marks wherever they could lead if they were code, and finds the padding that is free. */
void unread_assume_worst(struct code_map *map);

#endif
