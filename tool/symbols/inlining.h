/* The calls that the compiler inlined, as the debug info has them. */
#ifndef LAPSE_SYMBOLS_INLINING_H
#define LAPSE_SYMBOLS_INLINING_H

#include "symbols/symbol_table.h"

/* Moves `scope` inwards to the next inlined call that holds the address, if there is one. */
bool inlining_enter_call(Dwarf_Die *scope, Dwarf_Addr address);
void inlining_place_of_call(Dwarf_Die *unit, Dwarf_Die *call, struct source_place *place);
/* The same for all of a unit's calls of one function, while the binary is open. */
uint64_t inlining_callee_key(Dwarf_Die *call);
/* Returns the callee's symbol, or else its plain name. `place` is where it is declared. */
const char *inlining_callee(Dwarf_Die *unit, Dwarf_Die *call, struct source_place *place);

#endif
