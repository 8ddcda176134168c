/*
 * Without the linker's stubs, clang loads an import's address into a register before a loop, and
 * calls it there. Such a call has no room for a far target, but the load can yield a stub instead.
 */
#ifndef LAPSE_COUNT_HELD_IMPORTS_H
#define LAPSE_COUNT_HELD_IMPORTS_H

#include "count/code_map.h"

/* Whether the instruction is `mov slot(%rip), %register`. */
bool held_import_is_loaded(const struct code_map *map, uint32_t address, struct shape shape);
/* Whether nothing but a call can see what it loads. */
bool held_import_is_only_called(const struct code_map *map, uint32_t address);

#endif
