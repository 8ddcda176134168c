#include "record/timeline/ring.h"

#include "record/state/room.h"

bool ring_add_block(struct recorder *recorder, struct ring *ring, enum room room)
{
    uint32_t count = ring->shared.block_count;
    uint32_t block = count < ring->most_blocks
                         ? region_allocate(&recorder->anchor->region, RING_BLOCK_SIZE, room)
                         : 0;
    if (block == 0)
        return false;
    store_relaxed((uint32_t *)(recorder->base + ring->shared.blocks) + count, block);
    store_release(&ring->shared.block_count, count + 1);
    return true;
}

struct ring *ring_create(struct recorder *recorder, enum section_kind kind, uint32_t size)
{
    struct region *region = &recorder->anchor->region;
    uint32_t most_blocks =
        (uint32_t)larger_of(1, smaller_of(size, region->capacity) / RING_BLOCK_SIZE);
    uint64_t own_size = sizeof(struct ring) + most_blocks * sizeof(uint32_t);
    uint32_t offset =
        region_has_room(region, own_size + RING_BLOCK_SIZE + REGION_CHUNK_SIZE, ROOM_FOR_NAMES)
            ? recorder_allocate(recorder, own_size, ROOM_FOR_NAMES)
            : 0;
    if (offset == 0)
        return NULL;
    struct ring *ring = REGION_AT(ring, recorder->base, offset);
    ring->shared.clears = recorder->thread->shared.clears;
    ring->shared.thread = offset_in_region(recorder, recorder->thread);
    ring->shared.blocks = offset + (uint32_t)sizeof *ring;
    ring->most_blocks = most_blocks;
    if (!ring_add_block(recorder, ring, ROOM_FOR_NAMES))
        return NULL;
    region_add_section(region, offset, kind, sizeof ring->shared);
    return ring;
}

/* A ring grows until it first wraps, which is when it is full or the profile is short of room. */
void ring_append(struct recorder *recorder, struct ring *ring, const struct region_span *records,
                 size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* One record early, as a reader cannot trust the oldest one of a ring that is full. */
        if (ring->shared.end + 1 == ring_capacity(ring))
            ring_add_block(recorder, ring, ROOM_FOR_LUXURIES);
        struct region_span *place = ring_span(recorder, ring, ring->shared.end);
        store_release(&place->start_ticks, records[i].start_ticks);
        store_release(&place->rest, records[i].rest);
        store_release(&ring->shared.end, ring->shared.end + 1);
    }
}

void ring_clear(const struct recorder *recorder, struct ring *ring)
{
    if (!ring)
        return;
    store_relaxed(&ring->shared.first, ring->shared.end);
    store_release(&ring->shared.clears, recorder->control.state.clears);
}
