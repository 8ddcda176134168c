/* A process's latest frames, still encoded. Their entries name steps and counters by offset. */
#ifndef LAPSE_PROFILE_HISTORY_H
#define LAPSE_PROFILE_HISTORY_H

#include "profile/containers.h"
#include "region/frame_codec.h"

struct frame {
    uint64_t ticks;
    uint64_t pause_ticks; /* between the frame before and this one */
    uint8_t *entries;
    size_t size;
};

struct history {
    ARRAY_OF(struct frame) frames; /* the oldest first */
    uint64_t count;                /* since the start or the last clear, those no longer kept too */
    uint64_t next_number;          /* the writer's number for the frame after the newest */
    uint64_t clears;
    uint64_t end_ticks; /* where on the timeline the newest ended */
};

/* Copies the entries, and forgets the oldest frame if there are too many. */
INTERNAL bool history_add(struct history *history, struct frame frame);
/* Where on the timeline the newest `count` frames begin, with the pause before the first. */
INTERNAL uint64_t history_start_of_last(const struct history *history, uint32_t count);
INTERNAL void history_drop_oldest(struct history *history);
INTERNAL void history_free(struct history *history);

static inline const struct frame *history_frame_ago(const struct history *history, uint32_t ago)
{
    return &history->frames.at[history->frames.count - 1 - ago];
}

static inline struct frame_decoder frame_entries(const struct frame *frame)
{
    return (struct frame_decoder){frame->entries, frame->entries + frame->size, 0};
}

/* How many frames ago the longest was. There must be one. */
INTERNAL uint32_t history_slowest(const struct history *history);

#endif
