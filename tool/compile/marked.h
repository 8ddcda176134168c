/*
 * Finds the functions that have LAPSE_FUNCTION(). That zone also counts the calls that were
 * inlined, so it is the one to keep, and their hooks go.
 */
#ifndef LAPSE_COMPILE_MARKED_H
#define LAPSE_COMPILE_MARKED_H

#include "symbols/symbol_table.h"

/* A quick look at a binary's bytes, which spares most links the reading of debug info. */
bool marked_functions_may_exist(const void *binary, size_t size);
bool function_is_marked(struct symbol_table *table, const struct symbol *function);

#endif
