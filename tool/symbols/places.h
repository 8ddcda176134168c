/* Finds in the debug info the source line that each instruction came from. */
#ifndef LAPSE_SYMBOLS_PLACES_H
#define LAPSE_SYMBOLS_PLACES_H

#include "symbols/disassembly.h"

/* Tells a function from others among the inlined calls of the debug info. */
struct declaration {
    const char *full_name;
    uint32_t line;
};

/* Where its function is defined. */
struct place place_of_piece(const struct code *code, const struct code_piece *piece,
                            source_file_list *files);
/* Code that was inlined from a system header is placed at the line that called it, unless
 * `wants_system_lines`. If `alone` is not NULL, each instruction's owner is found, and all that is
 * inlined into that function is placed at its call. Returns whether any instruction has a place. */
bool places_find(struct disassembly *disassembly, const struct code *code, bool wants_system_lines,
                 const struct declaration *alone, source_file_list *files);

#endif
