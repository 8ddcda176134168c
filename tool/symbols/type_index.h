/*
 * Finds the definition of a class that a unit only declares. Compilers define a class only in the
 * unit that has its virtual table or its constructor.
 */
#ifndef LAPSE_SYMBOLS_TYPE_INDEX_H
#define LAPSE_SYMBOLS_TYPE_INDEX_H

#include "profile/containers.h"

#include <elfutils/libdw.h>

struct named_type {
    Dwarf_Die definition; /* or zero */
    bool is_ambiguous;    /* different types have this name */
};

/* Zero is an empty one. */
struct type_index {
    ARRAY_OF(struct named_type) types;
    struct index_map by_name;
    struct index_map by_declaration;
};

/* Takes a declaration or a definition, with its qualified name. Returns false without memory. */
bool type_index_add(struct type_index *index, Dwarf_Die *type, const char *name);
/* Replaces a declaration by its definition, if that is known. */
void type_index_complete(const struct type_index *index, Dwarf_Die *type);
void type_index_free(struct type_index *index);

#endif
