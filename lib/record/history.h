/*
 * Keeps the bytes of the latest frames in a queue of blocks. It takes only room that zones do not
 * need, and gives its oldest blocks back when they do.
 */
#ifndef LAPSE_RECORD_HISTORY_H
#define LAPSE_RECORD_HISTORY_H

#include "record/anchor.h"

/* Where the frame in progress is being written. Only the holder of the frame lock has one. */
struct history_writer {
    struct anchor *anchor;
    struct region_history *history;
    uint32_t block;
    uint32_t position;
    bool has_failed;
};

/* Returns false if there is no room for a history at all. */
INTERNAL bool history_begin_frame(struct history_writer *writer, struct anchor *anchor);
INTERNAL void history_write(struct history_writer *writer, const uint8_t *bytes, size_t size);
/* Counts the frame, and publishes it if it fitted. */
INTERNAL void history_end_frame(struct history_writer *writer);

/* Takes or releases the frame lock. It never waits for long, and signals must be held off. */
INTERNAL bool history_lock(struct anchor *anchor);
INTERNAL void history_unlock(struct anchor *anchor);

/* As region_allocate_from, but once room is short it takes the history's oldest block first. */
INTERNAL uint32_t allocate_before_history(struct anchor *anchor, struct region_chunk *chunk,
                                          uint64_t size, enum room room);

#endif
