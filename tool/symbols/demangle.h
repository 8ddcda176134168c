/* Turns the names that linkers and valgrind give to functions into names that people read. */
#ifndef LAPSE_SYMBOLS_DEMANGLE_H
#define LAPSE_SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Leaves out what a compiler adds to a copy or a part: ".isra.0", ".cold", " [clone .part.0]". */
size_t symbol_length_without_clone(const char *name, size_t length);

/* The caller frees the results of these two. They return NULL without memory. */

/* The whole signature of a symbol, without a clone's suffix. */
char *symbol_full_name(const char *symbol);
/* "int ns::Box<a, long, list, of, many, types>::size(int) const" becomes "ns::Box<…>::size". */
char *symbol_short_name(const char *full_name);

/* Whether its short or full name is this text, or matches it as a glob. */
bool symbol_matches(const char *symbol, const char *glob);

#endif
