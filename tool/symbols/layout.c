#include "symbols/layout.h"

#include "profile/arithmetic.h"

#include <dwarf.h>
#include <stdlib.h>

enum { DEEPEST_BASE = 256, MOST_MEMBERS = 1 << 20 };

struct layout_reader {
    struct layout *layout;
    const struct type_index *types;
    struct index_map virtual_bases; /* each is there once, however often it is inherited */
    uint32_t entries_left;
    bool failed;
};

static uint64_t number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? value : otherwise;
}

bool layout_plain_type(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    if (!dwarf_formref_die(dwarf_attr(entry, DW_AT_type, &attribute), type) ||
        dwarf_peel_type(type, type) != 0)
        return false;
    return !dwarf_attr(type, DW_AT_signature, &attribute) || dwarf_formref_die(&attribute, type);
}

static bool find_type(const struct layout_reader *reader, Dwarf_Die *entry, Dwarf_Die *type)
{
    if (!layout_plain_type(entry, type))
        return false;
    type_index_complete(reader->types, type);
    return true;
}

/* A flexible array has no bound, and takes no room. */
static uint64_t count_elements(Dwarf_Die *array)
{
    uint64_t count = 1;
    Dwarf_Die range;
    for (bool has_more = dwarf_child(array, &range) == 0; has_more;
         has_more = dwarf_siblingof(&range, &range) == 0)
        count *=
            number_of(&range, DW_AT_count, number_of(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
    return count;
}

/* dwarf_aggregate_size fails for an array whose elements are defined in another unit. */
static bool find_size(const struct layout_reader *reader, Dwarf_Die *entry, Dwarf_Word *size)
{
    Dwarf_Die type;
    uint64_t count = 1;
    bool is_known = find_type(reader, entry, &type);
    for (int depth = 0; is_known && depth < DEEPEST_BASE && dwarf_tag(&type) == DW_TAG_array_type &&
                        !dwarf_hasattr(&type, DW_AT_byte_size);
         depth++) {
        count *= count_elements(&type);
        is_known = find_type(reader, &type, &type);
    }
    if (!is_known)
        return false;
    int tag = dwarf_tag(&type);
    if (tag == DW_TAG_ptr_to_member_type || tag == DW_TAG_unspecified_type) {
        Dwarf_Die other;
        uint8_t address_size = 0;
        dwarf_diecu(&type, &other, &address_size, NULL);
        /* A pointer to a method also holds an adjustment to `this`. */
        bool is_method =
            layout_plain_type(&type, &other) && dwarf_tag(&other) == DW_TAG_subroutine_type;
        *size = (Dwarf_Word)address_size * (is_method ? 2 : 1);
    } else if (dwarf_aggregate_size(&type, size) != 0) {
        *size = 0;
        return count == 0;
    }
    *size *= count;
    return true;
}

static void add_member(struct layout_reader *reader, Dwarf_Die *entry, struct member member)
{
    Dwarf_Word size = 0;
    member.is_estimated = !find_size(reader, entry, &size);
    member.is_bit_field = dwarf_hasattr(entry, DW_AT_bit_size);
    member.size_bits = number_of(entry, DW_AT_bit_size, size * 8);
    member.offset_bits += number_of(entry, DW_AT_data_bit_offset, 0);
    /* The older form counts from the highest bit of the field's storage, and may be negative. */
    if (dwarf_hasattr(entry, DW_AT_bit_offset))
        member.offset_bits += number_of(entry, DW_AT_byte_size, size) * 8 -
                              number_of(entry, DW_AT_bit_offset, 0) - member.size_bits;
    reader->failed |= !ARRAY_APPEND(reader->layout->members, member);
}

static void add_members(struct layout_reader *reader, Dwarf_Die *type, struct member outer,
                        int depth);

static void add_base(struct layout_reader *reader, Dwarf_Die *entry, struct member member,
                     int depth)
{
    Dwarf_Die base;
    if (!find_type(reader, entry, &base))
        return;
    if (number_of(entry, DW_AT_virtuality, 0) != 0) {
        uint32_t *number = index_map_slot(&reader->virtual_bases, (uintptr_t)base.addr);
        reader->failed |= !number;
        if (!number || *number != NO_INDEX)
            return;
        /* Far apart and past the rest, so that virtual bases sort last and never overlap. */
        *number = reader->virtual_bases.count;
        member.offset_bits = (uint64_t)*number << 48;
        member.is_virtual = true;
    }
    member.base = dwarf_diename(&base);
    member.name = "(members not in the debug info)";
    if (dwarf_hasattr(&base, DW_AT_declaration))
        add_member(reader, entry, member);
    else
        add_members(reader, &base, member, depth + 1);
}

static void add_members(struct layout_reader *reader, Dwarf_Die *type, struct member outer,
                        int depth)
{
    Dwarf_Die entry;
    bool has_more = depth < DEEPEST_BASE && dwarf_child(type, &entry) == 0;
    for (; has_more && reader->entries_left > 0; has_more = dwarf_siblingof(&entry, &entry) == 0) {
        struct member member = outer;
        reader->entries_left--;
        member.offset_bits += number_of(&entry, DW_AT_data_member_location, 0) * 8;
        member.name = dwarf_diename(&entry) ? dwarf_diename(&entry) : "(anonymous)";
        /* A static member is a declaration. */
        bool is_member =
            dwarf_tag(&entry) == DW_TAG_member && !dwarf_hasattr(&entry, DW_AT_declaration);
        Dwarf_Die inner;
        /* The members of an anonymous struct or union are those of the type around it. */
        if (is_member && !dwarf_diename(&entry) && find_type(reader, &entry, &inner) &&
            dwarf_haschildren(&inner) > 0)
            add_members(reader, &inner, member, depth + 1);
        else if (is_member)
            add_member(reader, &entry, member);
        else if (dwarf_tag(&entry) == DW_TAG_inheritance)
            add_base(reader, &entry, member, depth);
    }
}

static int by_offset(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->offset_bits != b->offset_bits ? compare_numbers(a->offset_bits, b->offset_bits)
                                            : compare_numbers(b->size_bits, a->size_bits);
}

static void count_padding(struct layout *layout)
{
    uint64_t used = 0;
    uint64_t end = 0;
    for (uint32_t i = 0; i < layout->members.count; i++) {
        struct member *member = &layout->members.at[i];
        bool has_next = i + 1 < layout->members.count && !member[1].is_virtual;
        if (member->is_estimated && !member->is_virtual)
            member->size_bits = ticks_since(has_next ? member[1].offset_bits : layout->size * 8,
                                            member->offset_bits);
        uint64_t own_end = (member->offset_bits + member->size_bits + 7) / 8;
        used += ticks_since(own_end, larger_of(end, member->offset_bits / 8));
        end = larger_of(end, own_end);
    }
    layout->padding = ticks_since(layout->size, used);
}

bool layout_read(struct layout *layout, Dwarf_Die *type, const struct type_index *types)
{
    struct layout_reader reader = {.layout = layout, .types = types, .entries_left = MOST_MEMBERS};
    *layout = (struct layout){.size = number_of(type, DW_AT_byte_size, 0)};
    add_members(&reader, type, (struct member){0}, 0);
    index_map_free(&reader.virtual_bases);
    if (layout->members.count > 0)
        qsort(layout->members.at, layout->members.count, sizeof *layout->members.at, by_offset);
    count_padding(layout);
    return !reader.failed;
}
