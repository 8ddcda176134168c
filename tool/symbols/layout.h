/* Where a struct's members lie, and which of its bytes none of them uses. */
#ifndef LAPSE_SYMBOLS_LAYOUT_H
#define LAPSE_SYMBOLS_LAYOUT_H

#include "symbols/type_index.h"

/* Its texts are the debug info's own, and live as long as the binary is open. */
struct member {
    uint64_t offset_bits;
    uint64_t size_bits;
    const char *name;
    const char *base; /* the class that it is inherited from, or NULL */
    bool is_bit_field;
    bool is_virtual;   /* it is in a virtual base, whose place the debug info leaves to run time */
    bool is_estimated; /* its type is only declared, so it is taken to reach the next member */
};

struct layout {
    uint64_t size;
    uint64_t padding;
    ARRAY_OF(struct member) members; /* by offset, and those of virtual bases last */
};

/* The entry's type, without typedefs and qualifiers, and from its own unit if it has one. */
bool layout_plain_type(Dwarf_Die *entry, Dwarf_Die *type);
/* Members of base classes count as its own. Returns false if memory runs out. */
bool layout_read(struct layout *layout, Dwarf_Die *type, const struct type_index *types);

#endif
