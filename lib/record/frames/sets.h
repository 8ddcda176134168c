/*
 * Sets of frames: that of LAPSE_FRAME, and one for each name. Each remembers how much of each step
 * has gone into its frames. The oldest set keeps that in the steps, and any other in a table.
 */
#ifndef LAPSE_RECORD_FRAMES_SETS_H
#define LAPSE_RECORD_FRAMES_SETS_H

#include "record/state/recorder.h"

struct frame_set {
    struct region_frame_set shared;
    uint32_t next; /* a newer set */
    bool has_table;
    bool looks_at_all_steps; /* in its next frame, as one with gains has left the active list */
    uint32_t table_size;
    uint32_t table_used;
    struct framed_figures *table;
};

/* The history must be locked for all of these. `name` is NULL for LAPSE_FRAME. NULL without room.
 */
INTERNAL struct frame_set *frame_set_named(struct recorder *recorder, const char *name);
/* For a set with a table: the entry of a step or a thread, which it adds. NULL without room. */
INTERNAL struct framed_figures *frame_set_entry(struct recorder *recorder, struct frame_set *set,
                                                uint32_t record);
/* Tells the other sets that a step has left the active list. */
INTERNAL void frame_sets_note_drop(const struct recorder *recorder, const struct frame_set *oldest,
                                   uint32_t step);

#endif
