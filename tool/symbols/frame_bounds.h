/* Where functions begin and end, by .eh_frame, which even a stripped binary keeps. */
#ifndef LAPSE_SYMBOLS_FRAME_BOUNDS_H
#define LAPSE_SYMBOLS_FRAME_BOUNDS_H

#include "symbols/symbol_table.h"

struct frame_bounds {
    uint64_t address, size;
    bool has_handlers;       /* for exceptions */
    bool starts_as_function; /* with only a return address on the stack; false on other CPUs */
};

/* Only the table's `elf` need be set. It stops when `visit` returns false. */
void frame_bounds_visit(const struct symbol_table *table,
                        bool (*visit)(struct frame_bounds bounds, void *context), void *context);
/* Fills `table->unnamed`, by offset. */
void frame_bounds_read(struct symbol_table *table);

#endif
