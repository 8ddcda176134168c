/* The function around any byte of a binary's code, whether it has a symbol or not. */
#ifndef LAPSE_SYMBOLS_FUNCTION_AT_H
#define LAPSE_SYMBOLS_FUNCTION_AT_H

#include "symbols/symbol_table.h"

/*
 * Its name is NULL in stripped code. Where nothing tells a function's bounds, the result is the
 * whole stretch between the known ones.
 */
struct symbol function_at(struct symbol_table *table, uint64_t offset);
/* The function that a piece such as f.cold or f.part.0 was taken from, or else the piece. */
const struct symbol *function_of_piece(const struct symbol_table *table,
                                       const struct symbol *piece);

#endif
