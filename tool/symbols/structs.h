/* Finds the structs, classes and unions of several binaries, and lines up those that are the same.
 */
#ifndef LAPSE_SYMBOLS_STRUCTS_H
#define LAPSE_SYMBOLS_STRUCTS_H

#include "symbols/binary.h"
#include "symbols/layout.h"

enum { STRUCT_BINARIES_MAX = 16 };

struct found_struct {
    char *name;
    const char *file;
    const char *short_file; /* the end of it that tells it from others with this type's name */
    Dwarf_Die entry;
    struct layout layout;
    uint32_t line;
    uint32_t binary;
};

struct struct_row {
    const struct found_struct *in[STRUCT_BINARIES_MAX]; /* NULL where a binary lacks it */
    const struct found_struct *newest;                  /* in the last binary that has it */
    bool shares_name;
};

/* Set the first group of fields, and leave the rest zero. */
struct struct_table {
    char **paths;
    uint32_t binary_count;
    const char *glob; /* or NULL */
    bool wants_system_types;

    struct binary *binaries[STRUCT_BINARIES_MAX];
    ARRAY_OF(struct found_struct) found;
    ARRAY_OF(struct struct_row) rows; /* the largest first */
    bool shows_members;               /* the glob has picked a single name */
};

/* It must be freed either way. */
bool struct_table_read(struct struct_table *table, struct error *error);
void struct_table_free(struct struct_table *table);

#endif
