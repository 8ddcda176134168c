/* Names a binary's global and static variables. */
#ifndef LAPSE_SYMBOLS_VARIABLES_H
#define LAPSE_SYMBOLS_VARIABLES_H

#include "symbols/symbol_table.h"

/* Such as "cache", or "cache+0x40" inside it. Returns a string to free, or NULL if there is none.
 */
char *variable_name_at(const struct symbol_table *table, uint64_t address);

#endif
