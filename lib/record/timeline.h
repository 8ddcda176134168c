/* The flight recorder: each thread's latest calls, in a ring. */
#ifndef LAPSE_RECORD_TIMELINE_H
#define LAPSE_RECORD_TIMELINE_H

#include "record/ring.h"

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

/* Of the open zone at this offset. */
static ALWAYS_INLINE uint32_t timeline_depth(const struct thread_record *thread, uint32_t zone)
{
    return (zone - thread->stack) / (uint32_t)sizeof(struct region_open_zone) - 1;
}

/* There must be room in the block. */
static ALWAYS_INLINE void timeline_append(char *base, struct thread_record *thread,
                                          struct region_span record)
{
    struct region_span *place = REGION_AT(region_span, base, thread->next_span);
    struct region_timeline *timeline = REGION_AT(region_timeline, base, thread->timeline);
    thread->next_span += (uint32_t)sizeof record;
    store_release(&place->start_ticks, record.start_ticks);
    store_release(&place->rest, record.rest);
    store_release(&timeline->end, timeline->end + 1);
}

#endif
