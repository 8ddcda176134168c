/* A program, library, object file or archive, and its debug info, through libdw. */
#ifndef LAPSE_SYMBOLS_BINARY_H
#define LAPSE_SYMBOLS_BINARY_H

#include "cli/error.h"

#include <elfutils/libdwfl.h>

/* Returns NULL on failure. Close it with dwfl_end. */
Dwfl *binary_open(const char *path, struct error *error);
/* Visits the top entry of each unit, in the binary or its separate debug files. Returns how many.
 */
size_t binary_visit_units(Dwfl *binary, void (*visit)(Dwarf_Die *unit, void *context),
                          void *context);
/* The source file that declares it, or "". */
const char *binary_declaring_file(Dwarf_Die *entry);
/* Of the compiler or an installed library. */
bool binary_is_system_header(const char *path);

#endif
