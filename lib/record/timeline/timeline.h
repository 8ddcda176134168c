/* The flight recorder: each thread's latest calls, in a ring. */
#ifndef LAPSE_RECORD_TIMELINE_TIMELINE_H
#define LAPSE_RECORD_TIMELINE_TIMELINE_H

#include "record/timeline/ring.h"

/* Adds the innermost zone, which is about to leave the stack. */
INTERNAL void timeline_add(struct recorder *recorder, uint64_t now);
INTERNAL void timeline_clear(struct recorder *recorder);

static inline uint32_t timeline_size(const struct recorder *recorder)
{
    return load_relaxed(&region_live(&recorder->anchor->region)->timeline_size);
}

static inline bool timeline_is_on(const struct recorder *recorder)
{
    return timeline_size(recorder) != 0;
}

#endif
