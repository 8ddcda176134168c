/* What a row is called, given its function's symbol. */
#ifndef LAPSE_SYMBOLS_NAMES_H
#define LAPSE_SYMBOLS_NAMES_H

#include <stddef.h>

struct symbol_names {
    char *name, *full_name; /* `name` is NULL without memory */
};

/* "memcpy@@GLIBC_2.14" is memcpy, but "memcpy@plt" is a stub on the way there. */
size_t symbol_length_without_version(const char *symbol);
struct symbol_names symbol_names_of(const char *symbol);
void symbol_names_free(struct symbol_names *names);

#endif
