#include "record/timeline/timeline.h"

#include "record/hot_path.h"
#include "record/timeline/slow_calls.h"
#include "record/warnings.h"

/* A ring grows until it first wraps, which is when it is full or the profile is short of room. */
static void find_room_for_span(struct recorder *recorder, struct ring *ring)
{
    struct thread_record *thread = recorder->thread;
    uint64_t end = ring->shared.end;
    /* One span early, as a reader cannot trust the oldest span of a ring that is full. */
    if (end + 1 == ring_capacity(ring))
        ring_add_block(recorder, ring, ROOM_FOR_LUXURIES);
    thread->next_span = ring_span(recorder, ring, end);
    thread->end_of_spans =
        thread->next_span + larger_of(SPANS_IN_BLOCK - 1 - end % SPANS_IN_BLOCK, 1);
}

void timeline_add(struct recorder *recorder, uint64_t now)
{
    struct thread_record *thread = recorder->thread;
    const struct region_open_zone *zone = innermost_zone(recorder);
    struct span span = span_of_zone(recorder, zone, now - zone->start_ticks);
    /* As on the hot path, which keeps no call that ends within a tick. */
    if (recorder->anchor->clock.kind == CLOCK_KIND_TICK && span.ticks == 0)
        return;
    if (!thread->timeline)
        thread->timeline = ring_create(recorder, SECTION_TIMELINE, timeline_size(recorder));
    if (!thread->timeline) {
        warn_for_thread(recorder, WARNING_TIMELINE_DROPPED, NULL, NULL);
        return;
    }
    struct region_span records[2];
    for (size_t i = 0, count = span_encode(span, records); i < count; i++) {
        find_room_for_span(recorder, thread->timeline);
        append_span(thread, records[i]);
    }
    slow_calls_consider(recorder, thread->timeline, span);
}

void timeline_clear(struct recorder *recorder)
{
    struct ring *ring = recorder->thread->timeline;
    if (!ring)
        return;
    store_relaxed(&ring->shared.first, ring->shared.end);
    store_release(&ring->shared.clears, recorder->control.state.clears);
}
