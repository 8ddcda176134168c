#include "record/state/room.h"

#include <errno.h>
#include <string.h>

enum { PRIVATE_BLOCK_SIZE = 256 * 1024, PRIVATE_HEADER_SIZE = 64 };

struct private_block {
    uint32_t used;
};

static bool has_private_room(const struct anchor *anchor, size_t size, enum room room)
{
    if (anchor_has_profile(anchor))
        return room == ROOM_FOR_ESSENTIALS || region_has_room(&anchor->region, size, room);
    /* Half is left for the region that is still to come. */
    return load_relaxed(&anchor->region.private_bytes) + size <=
           (uint64_t)anchor->settings.memory * room / ROOM_FOR_ESSENTIALS / 2;
}

void *room_allocate_private(struct anchor *anchor, size_t size, enum room room)
{
    size = (size_t)round_up_to(size, sizeof(region_u64));
    if (!has_private_room(anchor, size, room))
        return NULL;
    fetch_and_add(&anchor->region.private_bytes, (uint32_t)size);
    struct private_block *block = load_acquire(&anchor->block);
    for (;;) {
        uint32_t offset = block ? fetch_and_add(&block->used, (uint32_t)size) : PRIVATE_BLOCK_SIZE;
        if (offset + size <= PRIVATE_BLOCK_SIZE)
            return (char *)block + offset;
        int host_errno = errno;
        struct private_block *fresh = os_private_memory(PRIVATE_BLOCK_SIZE);
        errno = host_errno;
        if (!fresh)
            return NULL;
        fresh->used = PRIVATE_HEADER_SIZE;
        if (compare_and_swap(&anchor->block, &block, fresh))
            block = fresh;
        else
            os_release_memory(fresh, PRIVATE_BLOCK_SIZE);
    }
}

bool room_lock_history(struct anchor *anchor)
{
    /* A frame takes microseconds, unless its thread has been stopped. */
    enum { WAIT_NS = 20000, WAITS = 100 };
    for (int wait = 0;
         __atomic_exchange_n(&anchor->unforked->history_is_locked, true, __ATOMIC_ACQUIRE);
         wait++) {
        if (wait == WAITS)
            return false;
        os_sleep_ns(WAIT_NS);
    }
    return true;
}

void room_unlock_history(struct anchor *anchor)
{
    store_release(&anchor->unforked->history_is_locked, false);
}

uint32_t room_take_from_history(const struct anchor *anchor, struct region_history *history,
                                uint64_t frames_kept)
{
    uint32_t oldest = history->oldest_block;
    bool is_last_written = oldest == (uint32_t)(history->end >> 32);
    if (history->end == 0 || is_last_written)
        return 0;
    uint32_t second = history_block(anchor, oldest)->next;
    const struct region_history_block *next = history_block(anchor, second);
    if (next->first_frame > history->first_frame &&
        next->first_frame + frames_kept > history->frame_count)
        return 0;
    history->oldest_block = second;
    /* Announced before the block changes, so that a reader can tell what it may trust. */
    __atomic_exchange_n(&history->oldest_serial, next->serial, __ATOMIC_SEQ_CST);
    return oldest;
}

static uint32_t take_block_if_room_is_short(struct anchor *anchor)
{
    if (!history_of(anchor) || region_has_room(&anchor->region, 0, ROOM_FOR_LUXURIES) ||
        load_relaxed(&anchor->unforked->history_is_least))
        return 0;
    struct os_held_signals held;
    uint32_t block = 0;
    os_hold_signals(&held);
    if (room_lock_history(anchor)) {
        block = room_take_from_history(anchor, history_of(anchor), FRAMES_KEPT_AT_LEAST);
        store_relaxed(&anchor->unforked->history_is_least, block == 0);
        room_unlock_history(anchor);
    }
    if (block != 0)
        memset(history_block(anchor, block), 0, REGION_CHUNK_SIZE);
    os_release_signals(&held);
    return block;
}

uint32_t room_allocate(struct anchor *anchor, struct region_chunk *chunk, uint64_t size,
                       enum room room)
{
    uint32_t block = region_needs_chunk(chunk, size) ? take_block_if_room_is_short(anchor) : 0;
    if (block != 0)
        region_give_chunk(chunk, block);
    return region_allocate_from(&anchor->region, chunk, size, room);
}
