/*
 * Names the code that the loader chooses: PLT stubs, and the bodies of functions such as memcpy,
 * of which a library has one for each kind of CPU. It reads x86-64 instructions only.
 */
#ifndef LAPSE_SYMBOLS_INDIRECT_H
#define LAPSE_SYMBOLS_INDIRECT_H

#include "symbols/symbol_table.h"

#define STUB_SUFFIX "@plt"

/* Adds to `table->inferred`. It needs `table->unnamed`. */
void indirect_name_code(struct symbol_table *table);

#endif
