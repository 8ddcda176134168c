#include "record/history.h"

#include <string.h>

enum {
    FRAMES_KEPT_AT_LEAST = 128,
    BLOCK_BYTES = REGION_CHUNK_SIZE - sizeof(struct region_history_block)
};

static struct region_history_block *block_at(const struct anchor *anchor, uint32_t offset)
{
    return REGION_AT(region_history_block, anchor->region.shared.memory, offset);
}

static struct region_history *own_history(const struct anchor *anchor)
{
    uint32_t offset = load_acquire(&anchor->unforked->history);
    return offset ? REGION_AT(region_history, anchor->region.shared.memory, offset) : NULL;
}

bool history_lock(struct anchor *anchor)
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

void history_unlock(struct anchor *anchor)
{
    store_release(&anchor->unforked->history_is_locked, false);
}

/* Takes the oldest block, if `frames_kept` remain without it. It is never the one last written. */
static uint32_t take_oldest_block(const struct anchor *anchor, struct region_history *history,
                                  uint64_t frames_kept)
{
    uint32_t oldest = history->oldest_block;
    if (history->end == 0 || oldest == (uint32_t)(history->end >> 32))
        return 0;
    const struct region_history_block *next = block_at(anchor, block_at(anchor, oldest)->next);
    if (next->first_frame > history->first_frame &&
        next->first_frame + frames_kept > history->frame_count)
        return 0;
    history->oldest_block = block_at(anchor, oldest)->next;
    /* Announced before the block changes, so that a reader can tell what it may trust. */
    __atomic_exchange_n(&history->oldest_serial, next->serial, __ATOMIC_SEQ_CST);
    return oldest;
}

static uint32_t find_room_for_block(const struct history_writer *writer)
{
    struct region *region = &writer->anchor->region;
    uint32_t block = take_oldest_block(writer->anchor, writer->history, REGION_FRAMES_KEPT);
    block = block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_LUXURIES);
    block =
        block ? block : take_oldest_block(writer->anchor, writer->history, FRAMES_KEPT_AT_LEAST);
    block = block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_PATHS);
    block = block ? block : take_oldest_block(writer->anchor, writer->history, 0);
    /* Even where paths have filled the profile, the newest frames are kept if they can be. */
    return block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_ZONES);
}

static bool move_to_next_block(struct history_writer *writer, bool begins_frame)
{
    struct region_history *history = writer->history;
    struct region_history_block *current =
        writer->block ? block_at(writer->anchor, writer->block) : NULL;
    /* A frame that did not fit has left its blocks linked past the end. */
    uint32_t offset = current && current->next ? current->next : find_room_for_block(writer);
    if (offset == 0)
        return false;
    struct region_history_block *block = block_at(writer->anchor, offset);
    if (!current || current->next == 0)
        block->next = 0;
    store_relaxed(&block->serial, current ? current->serial + 1 : 0);
    store_relaxed(&block->first_frame, history->frame_count + (begins_frame ? 0 : 1));
    store_relaxed(&block->first_frame_at, NO_FRAME_BEGINS);
    store_relaxed(&block->previous, writer->block);
    store_relaxed(&block->size, BLOCK_BYTES);
    if (current)
        current->next = offset;
    else
        history->oldest_block = offset;
    writer->block = offset;
    writer->position = 0;
    return true;
}

static struct region_history *create_history(struct anchor *anchor)
{
    uint32_t offset =
        region_allocate(&anchor->region, sizeof(struct region_history), ROOM_FOR_ESSENTIALS);
    if (offset == 0)
        return NULL;
    region_add_section(&anchor->region, offset, SECTION_HISTORY, sizeof(struct region_history));
    store_release(&anchor->unforked->history, offset);
    return own_history(anchor);
}

bool history_begin_frame(struct history_writer *writer, struct anchor *anchor)
{
    struct region_history *history = own_history(anchor);
    history = history ? history : create_history(anchor);
    if (!history)
        return false;
    *writer = (struct history_writer){anchor, history, (uint32_t)(history->end >> 32),
                                      (uint32_t)history->end, false};
    if (writer->block == 0 || writer->position == BLOCK_BYTES)
        writer->has_failed = !move_to_next_block(writer, true);
    struct region_history_block *block = block_at(anchor, writer->block);
    if (!writer->has_failed && block->first_frame_at == NO_FRAME_BEGINS)
        store_release(&block->first_frame_at, writer->position);
    return true;
}

void history_write(struct history_writer *writer, const uint8_t *bytes, size_t size)
{
    while (size > 0 && !writer->has_failed) {
        size_t part = (size_t)smaller_of(size, BLOCK_BYTES - writer->position);
        memcpy((char *)(block_at(writer->anchor, writer->block) + 1) + writer->position, bytes,
               part);
        writer->position += (uint32_t)part;
        bytes += part;
        size -= part;
        writer->has_failed = size > 0 && !move_to_next_block(writer, false);
    }
}

void history_end_frame(struct history_writer *writer)
{
    struct region_history *history = writer->history;
    if (writer->has_failed) {
        /* The next frame takes this one's place and number. */
        if (history->end == 0 && history->oldest_block != 0)
            store_release(&history->end, (uint64_t)history->oldest_block << 32);
        add_alone(&history->frames_lost, 1);
        return;
    }
    store_release(&history->end, (uint64_t)writer->block << 32 | writer->position);
    store_release(&history->frame_count, history->frame_count + 1);
}

static uint32_t take_block_for_zones(struct anchor *anchor)
{
    struct region_history *history = own_history(anchor);
    if (!history || region_has_room(&anchor->region, 0, ROOM_FOR_LUXURIES) ||
        load_relaxed(&anchor->unforked->history_is_least))
        return 0;
    struct os_shield shield;
    uint32_t block = 0;
    os_raise_shield(&shield);
    if (history_lock(anchor)) {
        block = take_oldest_block(anchor, history, FRAMES_KEPT_AT_LEAST);
        store_relaxed(&anchor->unforked->history_is_least, block == 0);
        history_unlock(anchor);
    }
    if (block != 0)
        memset(block_at(anchor, block), 0, REGION_CHUNK_SIZE);
    os_lower_shield(&shield);
    return block;
}

uint32_t allocate_before_history(struct anchor *anchor, struct region_chunk *chunk, uint64_t size,
                                 enum room room)
{
    uint32_t block = region_needs_chunk(chunk, size) ? take_block_for_zones(anchor) : 0;
    if (block != 0)
        region_give_chunk(chunk, block);
    return region_allocate_from(&anchor->region, chunk, size, room);
}
