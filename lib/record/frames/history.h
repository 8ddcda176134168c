/*
 * Keeps the bytes of the latest frames in a queue of blocks. It takes only room that zones do not
 * need, and gives its oldest blocks back when they do.
 */
#ifndef LAPSE_RECORD_FRAMES_HISTORY_H
#define LAPSE_RECORD_FRAMES_HISTORY_H

#include "record/state/room.h"

/* Where the frame in progress is being written. Only the holder of its lock has one. */
struct history_writer {
    struct anchor *anchor;
    struct region_history *history;
    uint32_t block;
    uint32_t position;
    bool has_failed;
};

INTERNAL void history_begin_frame(struct history_writer *writer, struct anchor *anchor,
                                  struct region_history *history);
INTERNAL void history_write(struct history_writer *writer, const uint8_t *bytes, size_t size);
/* Counts the frame, and publishes it if it fitted. */
INTERNAL void history_end_frame(struct history_writer *writer);

#endif
