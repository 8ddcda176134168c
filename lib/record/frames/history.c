#include "record/frames/history.h"

#include <string.h>

enum { BLOCK_BYTES = REGION_CHUNK_SIZE - sizeof(struct region_history_block) };

static uint32_t find_room_for_block(const struct history_writer *writer)
{
    struct region *region = &writer->anchor->region;
    uint32_t block = room_take_from_history(writer->anchor, writer->history, REGION_FRAMES_KEPT);
    block = block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_LUXURIES);
    block = block ? block
                  : room_take_from_history(writer->anchor, writer->history, FRAMES_KEPT_AT_LEAST);
    block = block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_PATHS);
    block = block ? block : room_take_from_history(writer->anchor, writer->history, 0);
    /* Even where paths have filled the profile, the newest frames are kept if they can be. */
    return block ? block : region_allocate(region, REGION_CHUNK_SIZE, ROOM_FOR_ZONES);
}

static bool move_to_next_block(struct history_writer *writer, bool begins_frame)
{
    struct region_history *history = writer->history;
    struct region_history_block *current =
        writer->block ? history_block(writer->anchor, writer->block) : NULL;
    /* A frame that did not fit has left its blocks linked past the end. */
    uint32_t offset = current && current->next ? current->next : find_room_for_block(writer);
    if (offset == 0)
        return false;
    struct region_history_block *block = history_block(writer->anchor, offset);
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

void history_begin_frame(struct history_writer *writer, struct anchor *anchor,
                         struct region_history *history)
{
    *writer = (struct history_writer){anchor, history, (uint32_t)(history->end >> 32),
                                      (uint32_t)history->end, false};
    if (writer->block == 0 || writer->position == BLOCK_BYTES)
        writer->has_failed = !move_to_next_block(writer, true);
    struct region_history_block *block = history_block(anchor, writer->block);
    if (!writer->has_failed && block->first_frame_at == NO_FRAME_BEGINS)
        store_release(&block->first_frame_at, writer->position);
}

void history_write(struct history_writer *writer, const uint8_t *bytes, size_t size)
{
    while (size > 0 && !writer->has_failed) {
        size_t part = (size_t)smaller_of(size, BLOCK_BYTES - writer->position);
        memcpy((char *)(history_block(writer->anchor, writer->block) + 1) + writer->position, bytes,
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
