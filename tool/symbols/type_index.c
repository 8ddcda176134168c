#include "symbols/type_index.h"

#include "profile/arithmetic.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

bool type_index_add(struct type_index *index, Dwarf_Die *type, const char *name)
{
    uint32_t *number = index_map_slot(&index->by_name, hash_bytes(0, name, strlen(name)));
    if (!number || (*number == NO_INDEX &&
                    !ARRAY_APPEND(index->types, (struct named_type){.is_ambiguous = false})))
        return false;
    if (*number == NO_INDEX)
        *number = index->types.count - 1;
    if (dwarf_hasattr(type, DW_AT_declaration)) {
        uint32_t *declared = index_map_slot(&index->by_declaration, (uintptr_t)type->addr);
        if (declared)
            *declared = *number;
        return declared != NULL;
    }
    struct named_type *named = &index->types.at[*number];
    if (dwarf_hasattr(type, DW_AT_signature))
        return true;
    if (!named->definition.addr)
        named->definition = *type;
    named->is_ambiguous |= dwarf_bytesize(type) != dwarf_bytesize(&named->definition);
    return true;
}

void type_index_complete(const struct type_index *index, Dwarf_Die *type)
{
    uint32_t number = index_map_get(&index->by_declaration, (uintptr_t)type->addr);
    const struct named_type *named = number == NO_INDEX ? NULL : &index->types.at[number];
    if (named && named->definition.addr && !named->is_ambiguous)
        *type = named->definition;
}

void type_index_free(struct type_index *index)
{
    free(index->types.at);
    index_map_free(&index->by_name);
    index_map_free(&index->by_declaration);
}
