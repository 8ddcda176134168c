/* Recognises the forms of debug info in which libdw would pass over types without a word. */
#ifndef LAPSE_SYMBOLS_UNREAD_TYPES_H
#define LAPSE_SYMBOLS_UNREAD_TYPES_H

#include "symbols/binary.h"

/* Fails, and names the form, unless the binary has debug info and all its types can be read. */
bool unread_types_refuse(struct binary *binary, const char *path, struct error *error);

#endif
