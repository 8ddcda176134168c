/* Makes a C++ signature short enough for a table. */
#ifndef LAPSE_SYMBOLS_SHORTEN_H
#define LAPSE_SYMBOLS_SHORTEN_H

#include <stddef.h>

/* "int ns::Box<a, long, list, of, many, types>::size(int) const" becomes "ns::Box<…>::size".
 * Returns a string to free, or NULL. */
char *shorten_signature(const char *signature, size_t length);

#endif
