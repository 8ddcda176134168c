/* Where functions begin and end, by .eh_frame, which even a stripped binary keeps. */
#ifndef LAPSE_SYMBOLS_FRAME_BOUNDS_H
#define LAPSE_SYMBOLS_FRAME_BOUNDS_H

#include "symbols/symbol_table.h"

/* Fills `table->unnamed`, by offset. */
void frame_bounds_read(struct symbol_table *table);

#endif
