/* The file and line of a function. */
#ifndef LAPSE_SYMBOLS_DEFINITION_H
#define LAPSE_SYMBOLS_DEFINITION_H

#include <elfutils/libdw.h>

/*
 * Where it is declared or, as for what a compiler makes, where its code begins. `function` may be
 * NULL or zero. Returns the file, which may be relative to the unit's folder, or NULL.
 */
const char *definition_find(Dwarf_Die *unit, Dwarf_Die *function, Dwarf_Addr start, uint64_t size,
                            int *line);

#endif
