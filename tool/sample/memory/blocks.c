#include "sample/memory/blocks.h"

#include <stdlib.h>

static size_t home_of(const struct blocks *blocks, uint64_t address)
{
    return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> 24) & (blocks->size - 1);
}

static size_t place_of(const struct blocks *blocks, uint64_t address)
{
    size_t at = home_of(blocks, address);
    while (blocks->places[at].address != 0 && blocks->places[at].address != address)
        at = (at + 1) & (blocks->size - 1);
    return at;
}

static bool grow(struct blocks *blocks)
{
    struct blocks larger = {.count = blocks->count, .size = larger_of(2 * blocks->size, 256)};
    if (!(larger.places = calloc(larger.size, sizeof *larger.places)))
        return false;
    for (size_t i = 0; i < blocks->size; i++)
        if (blocks->places[i].address != 0)
            larger.places[place_of(&larger, blocks->places[i].address)] = blocks->places[i];
    free(blocks->places);
    *blocks = larger;
    return true;
}

bool blocks_add(struct blocks *blocks, struct block block)
{
    if (3 * blocks->count >= 2 * blocks->size && !grow(blocks))
        return false;
    blocks->places[place_of(blocks, block.address)] = block;
    blocks->count++;
    return true;
}

struct block blocks_remove(struct blocks *blocks, uint64_t address)
{
    if (blocks->count == 0)
        return (struct block){0};
    size_t mask = blocks->size - 1;
    size_t gap = place_of(blocks, address);
    struct block removed = blocks->places[gap];
    if (removed.address == 0)
        return (struct block){0};
    /* A search stops at a gap, so those that lie beyond it and belong before it move up. */
    for (size_t at = (gap + 1) & mask; blocks->places[at].address != 0; at = (at + 1) & mask) {
        if (((at - home_of(blocks, blocks->places[at].address)) & mask) >= ((at - gap) & mask)) {
            blocks->places[gap] = blocks->places[at];
            gap = at;
        }
    }
    blocks->places[gap].address = 0;
    blocks->count--;
    return removed;
}
