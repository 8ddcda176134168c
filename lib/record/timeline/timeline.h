/* The flight recorder: each thread's latest calls, messages and counters' values, in rings. */
#ifndef LAPSE_RECORD_TIMELINE_TIMELINE_H
#define LAPSE_RECORD_TIMELINE_TIMELINE_H

#include "record/timeline/ring.h"

/* Adds the innermost zone, which is about to leave the stack. */
INTERNAL void timeline_add(struct recorder *recorder, uint64_t now);
/* Messages are kept even while the timeline is off. */
INTERNAL void timeline_add_message(struct recorder *recorder, const struct region_label *text,
                                   uint64_t now);
/* `counter` is its record's offset, and `bits` are a double's. */
INTERNAL void timeline_add_value(struct recorder *recorder, uint32_t counter, uint64_t bits,
                                 uint64_t now);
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
