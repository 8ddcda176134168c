/* Finds a function of a loaded binary, as dlsym would if it were safe to call yet. */
#ifndef LAPSE_COUNT_EXPORTS_H
#define LAPSE_COUNT_EXPORTS_H

#include "os/compiler.h"

#include <link.h>

struct exported {
    uint8_t *code; /* or NULL */
    size_t size;
    Elf64_Sym *symbol;
};

struct exported exports_find(const struct link_map *binary, const char *name);
bool exports_is_libc(const struct link_map *binary);
/* `first` is the start of the loader's list. */
struct exported exports_find_in_libc(const struct link_map *first, const char *name);

#endif
