/* Finds in the debug info the source line that each instruction came from. */
#ifndef LAPSE_SYMBOLS_PLACES_H
#define LAPSE_SYMBOLS_PLACES_H

#include "symbols/disassembly.h"

/* Where its function is defined. */
struct place place_of_piece(const struct code *code, const struct code_piece *piece,
                            source_file_list *files);
/* Code that was inlined from a system header is placed at the line that called it, unless
 * `wants_system_lines`. Returns whether any instruction has a place. */
bool places_find(struct disassembly *disassembly, const struct code *code, bool wants_system_lines,
                 source_file_list *files);

#endif
