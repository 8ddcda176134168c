#include "sample/code/address_space.h"

static uint32_t first_ending_after(const address_space *space, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = space->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (space->at[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool address_space_map(address_space *space, struct code_mapping mapping)
{
    /* Generated code has no file, and goes by its address. */
    if (mapping.module->is_generated)
        mapping.file_offset = mapping.start;
    uint32_t first = first_ending_after(space, mapping.start);
    uint32_t end = first;
    while (end < space->count && space->at[end].start < mapping.end)
        end++;
    /* The ends of those that it covers may stick out. */
    struct code_mapping pieces[3];
    uint32_t count = 0;
    if (first < end && space->at[first].start < mapping.start) {
        pieces[count] = space->at[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (first < end && space->at[end - 1].end > mapping.end) {
        pieces[count] = space->at[end - 1];
        pieces[count].file_offset += mapping.end - pieces[count].start;
        pieces[count++].start = mapping.end;
    }
    uint32_t later = space->count - end;
    if (!ARRAY_FILL(*space, first + count + later))
        return false;
    memmove(&space->at[first + count], &space->at[end], later * sizeof mapping);
    memcpy(&space->at[first], pieces, count * sizeof mapping);
    space->count = first + count + later;
    return true;
}

bool address_space_copy(address_space *to, const address_space *from)
{
    to->count = 0;
    for (uint32_t i = 0; i < from->count; i++)
        if (!ARRAY_APPEND(*to, from->at[i]))
            return false;
    return true;
}

const struct code_mapping *address_space_find(const address_space *space, uint64_t address)
{
    uint32_t at = first_ending_after(space, address);
    return at < space->count && space->at[at].start <= address ? &space->at[at] : NULL;
}
