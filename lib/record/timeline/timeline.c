#include "record/timeline/timeline.h"

#include "record/hot_path.h"
#include "record/timeline/slow_calls.h"
#include "record/warnings.h"

enum { MESSAGES_USUAL_SIZE = 64 * 1024 };

static bool has_ring(struct recorder *recorder, struct ring **ring, enum section_kind kind,
                     enum warning_code lack)
{
    uint32_t size = timeline_is_on(recorder) ? timeline_size(recorder) : MESSAGES_USUAL_SIZE;
    if (!*ring)
        *ring = ring_create(recorder, kind, size);
    if (!*ring)
        warn_for_thread(recorder, lack, NULL, NULL);
    return *ring != NULL;
}

void timeline_add(struct recorder *recorder, uint64_t now)
{
    struct thread_record *thread = recorder->thread;
    const struct region_open_zone *zone = innermost_zone(recorder);
    struct span span = span_of_zone(recorder, zone, now - zone->start_ticks);
    /* As on the hot path, which keeps no call that ends within a tick. */
    if ((recorder->anchor->clock.kind == CLOCK_KIND_TICK && span.ticks == 0) ||
        !has_ring(recorder, &thread->timeline, SECTION_TIMELINE, WARNING_TIMELINE_DROPPED))
        return;
    struct region_span records[MOST_RECORDS_OF_A_CALL];
    size_t count = label_encode(label_of_zone(recorder, zone), open_flags(zone), records);
    count += span_encode(span, records + count);
    thread->end_of_spans = thread->next_span;
    ring_append(recorder, thread->timeline, records, count);
    /* The hot path leaves a block's last record to ring_append. */
    uint64_t end = thread->timeline->shared.end;
    thread->next_span = ring_span(recorder, thread->timeline, end);
    thread->end_of_spans = thread->next_span + (SPANS_IN_BLOCK - 1 - end % SPANS_IN_BLOCK);
    slow_calls_consider(recorder, thread->timeline, span);
}

void timeline_add_message(struct recorder *recorder, const struct region_label *text, uint64_t now)
{
    struct region_span records[MOST_RECORDS_OF_A_CALL];
    size_t count = label_encode(text, OPEN_HAS_TEXT, records);
    records[count++] = record_of_kind(RING_MARK, now, 0);
    if (has_ring(recorder, &recorder->thread->messages, SECTION_MESSAGES, WARNING_LABEL_DROPPED))
        ring_append(recorder, recorder->thread->messages, records, count);
}

void timeline_add_value(struct recorder *recorder, uint32_t counter, uint64_t bits, uint64_t now)
{
    const struct region_span records[] = {record_of_kind(RING_VALUE, bits, 0),
                                          record_of_kind(RING_MARK, now, counter)};
    struct ring **ring = &recorder->thread->counter_values;
    if (has_ring(recorder, ring, SECTION_COUNTER_RING, WARNING_COUNTER_DROPPED))
        ring_append(recorder, *ring, records, COUNT_OF(records));
}

void timeline_clear(struct recorder *recorder)
{
    ring_clear(recorder, recorder->thread->timeline);
    ring_clear(recorder, recorder->thread->messages);
    ring_clear(recorder, recorder->thread->counter_values);
}
