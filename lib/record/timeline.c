#include "record/timeline.h"

#include "record/slow_calls.h"
#include "record/stack.h"
#include "record/warnings.h"

/* A ring grows until it first wraps, which is when it is full or the profile is short of room. */
static void find_room_for_span(struct recorder *recorder, struct ring *ring)
{
    struct thread_record *thread = recorder->thread;
    uint64_t end = ring->shared.end;
    /* One span early, as a reader cannot trust the oldest span of a ring that is full. */
    if (end + 1 == ring_capacity(ring))
        ring_add_block(recorder, ring, ROOM_FOR_LUXURIES);
    uint64_t before_last = SPANS_IN_BLOCK - 1 - end % SPANS_IN_BLOCK;
    thread->next_span = (uint32_t)((char *)ring_span(recorder, ring, end) - recorder->base);
    thread->end_of_spans =
        thread->next_span + (uint32_t)(larger_of(before_last, 1) * sizeof(struct region_span));
}

void timeline_add(struct recorder *recorder, uint64_t now)
{
    struct thread_record *thread = recorder->thread;
    const struct region_open_zone *zone = innermost_zone(recorder);
    struct span span = {zone->start_ticks, now - zone->start_ticks, open_step(zone),
                        timeline_depth(thread, thread->shared.top)};
    /* The tick clock's hot path sees no call that ends within a tick. */
    if (recorder->anchor->clock.kind == CLOCK_KIND_TICK &&
        ((open_flags(zone) & OPEN_UNSTAMPED) || span.ticks == 0))
        return;
    if (thread->timeline == 0)
        thread->timeline = ring_create(recorder, SECTION_TIMELINE, timeline_size(recorder));
    if (thread->timeline == 0) {
        warn_for_thread(recorder, WARNING_TIMELINE_DROPPED, NULL, NULL);
        return;
    }
    struct ring *ring = REGION_AT(ring, recorder->base, thread->timeline);
    struct region_span records[2];
    for (size_t i = 0, count = span_encode(span, records); i < count; i++) {
        find_room_for_span(recorder, ring);
        timeline_append(recorder->base, thread, records[i]);
    }
    slow_calls_consider(recorder, ring, span);
}

void timeline_clear(struct recorder *recorder)
{
    if (recorder->thread->timeline == 0)
        return;
    struct region_timeline *timeline =
        REGION_AT(region_timeline, recorder->base, recorder->thread->timeline);
    store_relaxed(&timeline->first, timeline->end);
    store_release(&timeline->clears, recorder->control.state.clears);
}
