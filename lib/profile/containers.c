#include "profile/containers.h"

#include <stdlib.h>
#include <string.h>

bool array_extend(void *items, uint32_t *count, uint32_t *capacity, size_t item_size, uint32_t more)
{
    char *at;
    memcpy(&at, items, sizeof at);
    uint64_t wanted = (uint64_t)*count + more;
    if (wanted > *capacity) {
        uint64_t size = larger_of(wanted, (uint64_t)*capacity * 2 + 4);
        if (size >= NO_INDEX || size > SIZE_MAX / item_size)
            return false;
        at = realloc(at, (size_t)size * item_size);
        if (!at)
            return false;
        memcpy(items, &at, sizeof at);
        *capacity = (uint32_t)size;
    }
    memset(at + (size_t)*count * item_size, 0, (size_t)more * item_size);
    *count += more;
    return true;
}

struct index_slot {
    uint64_t key;
    uint32_t index;
    bool is_taken;
};

/* Consecutive keys get neighbouring slots, which saves most cache misses in a large map. */
static ALWAYS_INLINE struct index_slot *find_index_slot(const struct index_map *map, uint64_t key)
{
    enum { NEIGHBOURS = 8, ODD_STRIDE = NEIGHBOURS + 1 };
    /* A file cannot know where this was loaded, so it cannot choose keys that collide. */
    static const char salt = 0;
    uint64_t hash = (key / NEIGHBOURS ^ (uintptr_t)&salt) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    for (uint32_t at = (uint32_t)((hash >> 32) + key % NEIGHBOURS);; at += ODD_STRIDE) {
        struct index_slot *slot = &map->slots[at & (map->size - 1)];
        if (!slot->is_taken || slot->key == key)
            return slot;
    }
}

uint32_t index_map_get(const struct index_map *map, uint64_t key)
{
    const struct index_slot *slot = map->size ? find_index_slot(map, key) : NULL;
    return slot && slot->is_taken ? slot->index : NO_INDEX;
}

static NEVER_INLINE bool grow_index_map(struct index_map *map)
{
    struct index_map grown = {NULL, map->count, map->size ? map->size * 2 : 8};
    grown.slots = grown.size ? calloc(grown.size, sizeof *grown.slots) : NULL;
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; i < map->size; i++)
        if (map->slots[i].is_taken)
            *find_index_slot(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t *index_map_slot(struct index_map *map, uint64_t key)
{
    if (map->count >= map->size / 2 && !grow_index_map(map))
        return NULL;
    struct index_slot *slot = find_index_slot(map, key);
    if (!slot->is_taken) {
        *slot = (struct index_slot){key, NO_INDEX, true};
        map->count++;
    }
    return &slot->index;
}

void index_map_free(struct index_map *map)
{
    free(map->slots);
    *map = (struct index_map){NULL, 0, 0};
}
