/* Starts a code map with what a binary's tables say: its functions, pointers to them, and imports.
 */
#ifndef LAPSE_COUNT_OUTLINE_H
#define LAPSE_COUNT_OUTLINE_H

#include "count/code_map.h"

/* The map has its `elf` and its decoder. Nothing more is to be done if it gets a refusal. */
void outline_read(struct code_map *map);
void outline_free(struct code_map *map);

#endif
