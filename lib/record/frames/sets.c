#include "record/frames/sets.h"

#include "record/state/room.h"

#include <string.h>

enum { FIRST_ENTRIES = 64 };

static bool set_has_name(const struct recorder *recorder, const struct frame_set *set,
                         const char *name, size_t length)
{
    const struct region_text *own = REGION_AT(region_text, recorder->base, set->shared.name);
    if (!name || set->shared.name == 0)
        return !name && set->shared.name == 0;
    return own->length == length && memcmp(own + 1, name, length) == 0;
}

struct frame_set *frame_set_named(struct recorder *recorder, const char *name)
{
    struct anchor *anchor = recorder->anchor;
    size_t length = name ? strnlen(name, LABEL_TEXT_MAX) : 0;
    uint32_t *link = &anchor->unforked->frame_sets;
    uint32_t count = 0;
    for (; *link != 0; link = &REGION_AT(frame_set, recorder->base, *link)->next, count++)
        if (set_has_name(recorder, REGION_AT(frame_set, recorder->base, *link), name, length))
            return REGION_AT(frame_set, recorder->base, *link);
    size_t size = sizeof(struct frame_set) + sizeof(struct region_text) + length;
    uint32_t offset = count < MOST_FRAME_SETS || !name
                          ? region_allocate(&anchor->region, size, ROOM_FOR_ESSENTIALS)
                          : 0;
    if (offset == 0)
        return NULL;
    struct frame_set *set = REGION_AT(frame_set, recorder->base, offset);
    set->has_table = set->looks_at_all_steps = count > 0;
    *link = offset;
    if (name) {
        set->shared.name = offset + (uint32_t)sizeof *set;
        region_write_text((struct region_text *)(set + 1), name, length);
        region_add_section(&anchor->region, offset, SECTION_FRAME_SET, sizeof set->shared);
    } else {
        region_add_section(&anchor->region, offset, SECTION_HISTORY, sizeof set->shared.history);
        store_release(&anchor->unforked->history, offset);
    }
    return set;
}

/* The record's entry, or the free one where it belongs. */
static struct framed_figures *find_entry(const struct frame_set *set, uint32_t record)
{
    uint32_t slot = (uint32_t)((uint64_t)record * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    while (set->table[slot % set->table_size].link != record &&
           set->table[slot % set->table_size].link != 0)
        slot++;
    return &set->table[slot % set->table_size];
}

static bool grow_entries(struct recorder *recorder, struct frame_set *set)
{
    const struct frame_set old = *set;
    uint32_t size = old.table ? 4 * old.table_size : FIRST_ENTRIES;
    uint32_t table = region_allocate(&recorder->anchor->region, (uint64_t)size * sizeof *set->table,
                                     ROOM_FOR_PATHS);
    if (table == 0)
        return false;
    set->table = REGION_AT(framed_figures, recorder->base, table);
    set->table_size = size;
    for (uint32_t i = 0; old.table && i < old.table_size; i++)
        if (old.table[i].link != 0)
            *find_entry(set, old.table[i].link) = old.table[i];
    return true;
}

struct framed_figures *frame_set_entry(struct recorder *recorder, struct frame_set *set,
                                       uint32_t record)
{
    struct framed_figures *entry = set->table ? find_entry(set, record) : NULL;
    if (entry && entry->link == record)
        return entry;
    if ((!entry || set->table_used >= set->table_size / 2) && !grow_entries(recorder, set))
        return NULL;
    entry = find_entry(set, record);
    entry->link = record;
    set->table_used++;
    return entry;
}

void frame_sets_note_drop(const struct recorder *recorder, const struct frame_set *oldest,
                          uint32_t step)
{
    const struct framed_figures *framed = &step_at(recorder, step)->framed;
    for (uint32_t offset = oldest->next; offset != 0;) {
        struct frame_set *set = REGION_AT(frame_set, recorder->base, offset);
        const struct framed_figures *own = set->table ? find_entry(set, step) : NULL;
        set->looks_at_all_steps |=
            !own || own->calls != framed->calls || own->ticks < framed->ticks;
        offset = set->next;
    }
}
