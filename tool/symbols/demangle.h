/* Turns the names that linkers and valgrind give to functions into names that people read. */
#ifndef LAPSE_SYMBOLS_DEMANGLE_H
#define LAPSE_SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Leaves out what a compiler adds to a copy or a part: ".isra.0", ".cold", " [clone .part.0]". */
size_t symbol_length_without_clone(const char *name, size_t length);

#define DELETING_ROLE " (deleting)"

/* The caller frees the results of these three. They return NULL without memory. */

/* The whole signature of a symbol, without a clone's suffix. A part that has a job of its own ends
 * with that role: "download(int) (coroutine body)". A full name comes back as it is. */
char *symbol_full_name(const char *symbol);
/* Without types, but with the role: "ns::Box<…>::size", "download (coroutine body)". */
char *symbol_short_name(const char *full_name);
/* The short name, with what only the symbol tells. */
char *symbol_zone_name(const char *symbol, const char *full_name);

/* Whether its short or full name, with or without its role, is this text or matches it as a glob.
 */
bool symbol_matches(const char *symbol, const char *glob);

#endif
