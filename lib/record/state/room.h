/* Hands out the memory that counts toward the cap. Old frames give theirs back when zones need it.
 */
#ifndef LAPSE_RECORD_STATE_ROOM_H
#define LAPSE_RECORD_STATE_ROOM_H

#include "record/state/recorder.h"

enum { FRAMES_KEPT_AT_LEAST = 128 };

/* Zeroed private memory that is never freed, aligned to 8 bytes. Returns NULL past the cap. */
INTERNAL void *room_allocate_private(struct anchor *anchor, size_t size, enum room room);
/* As region_allocate_from. */
INTERNAL uint32_t room_allocate(struct anchor *anchor, struct region_chunk *chunk, uint64_t size,
                                enum room room);

/* The library's one lock. It never waits for long, and signals must be held off. */
INTERNAL bool room_lock_history(struct anchor *anchor);
INTERNAL void room_unlock_history(struct anchor *anchor);
/* Under that lock: takes the oldest block if `frames_kept` remain without it, or returns 0. */
INTERNAL uint32_t room_take_from_history(const struct anchor *anchor,
                                         struct region_history *history, uint64_t frames_kept);

static inline uint32_t recorder_allocate(struct recorder *recorder, uint64_t size, enum room room)
{
    return room_allocate(recorder->anchor, &recorder->thread->chunk, size, room);
}

static inline struct region_history_block *history_block(const struct anchor *anchor,
                                                         uint32_t offset)
{
    return REGION_AT(region_history_block, anchor->region.shared.memory, offset);
}

/* NULL before the first frame. */
static inline struct region_history *history_of(const struct anchor *anchor)
{
    uint32_t offset = load_acquire(&anchor->unforked->history);
    return offset ? REGION_AT(region_history, anchor->region.shared.memory, offset) : NULL;
}

#endif
