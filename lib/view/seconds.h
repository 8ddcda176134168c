/* Stands in for frames where a program has none: each reading becomes a frame of what it gained. */
#ifndef LAPSE_VIEW_SECONDS_H
#define LAPSE_VIEW_SECONDS_H

#include "profile/profile.h"

struct step_so_far {
    uint64_t calls;
    uint64_t self_ticks;
};

/* Zero is one that has seen nothing, so that its first frame is the whole run. */
struct seconds {
    uint32_t column; /* of the measure that takes the place of ticks in the frames */
    uint64_t recorded_ticks;
    bool has_watched; /* a frame has been made of two readings */
    ARRAY_OF(struct step_so_far) steps;
    struct index_map steps_by_offset;
};

/* Adds a frame for the profile's first process, if it has recorded time. Returns false without
 * memory.
 */
INTERNAL bool seconds_add_frame(struct seconds *seconds, const struct profile *profile,
                                struct history *history);
INTERNAL void seconds_free(struct seconds *seconds);

#endif
