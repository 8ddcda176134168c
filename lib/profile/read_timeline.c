/* Reads the threads' timelines and slow calls, which their writers may be overwriting. */
#include "profile/reader.h"

#include <stdlib.h>
#include <string.h>

static void copy_spans(struct reader *reader, const uint32_t *blocks, uint32_t block_count,
                       uint64_t first, struct region_span *records, uint64_t count)
{
    for (uint64_t done = 0, part; done < count; done += part) {
        uint64_t within = (first + done) % SPANS_IN_BLOCK;
        uint32_t block = load_acquire(&blocks[(first + done) / SPANS_IN_BLOCK % block_count]);
        part = smaller_of(SPANS_IN_BLOCK - within, count - done);
        const struct region_span *spans =
            reader_peek(reader, block, (within + part) * sizeof *spans);
        if (!spans || !reader_visit(reader, block, part * sizeof *spans))
            return;
        for (uint64_t i = 0; i < part; i++)
            records[done + i] = (struct region_span){READ_FIELD(&spans[within + i], start_ticks),
                                                     READ_FIELD(&spans[within + i], rest)};
    }
}

static void decode_spans(struct reader *reader, const struct region_span *records, uint64_t count,
                         struct profile_timeline *timeline)
{
    for (uint64_t i = 0; i < count && reader->result == READ_OK; i++) {
        struct span span = span_decode(records[i > 0 ? i - 1 : 0], records[i]);
        if (span.step != 0 && (i > 0 || !span_is_long(records[i])) &&
            !ARRAY_APPEND(timeline->spans, span))
            reader_fail(reader, READ_NO_MEMORY);
    }
}

static void read_spans(struct reader *reader, const struct region_timeline *record,
                       struct profile_timeline *timeline)
{
    uint64_t serial = READ_FIELD(record, serial);
    uint64_t cleared = READ_FIELD(record, first);
    uint64_t end = READ_FIELD(record, end);
    uint32_t block_count = READ_FIELD(record, block_count);
    uint64_t capacity = (uint64_t)block_count * SPANS_IN_BLOCK;
    uint64_t first = larger_of(cleared, end - smaller_of(end, capacity));
    const uint32_t *blocks =
        reader_visit(reader, READ_FIELD(record, blocks), (uint64_t)block_count * sizeof *blocks);
    if (!blocks || serial % 2 == 1 || first >= end)
        return;
    if (end - first > reader->budget / sizeof(struct region_span)) {
        reader_fail(reader, READ_DAMAGED);
        return;
    }
    struct region_span *records = calloc((size_t)(end - first), sizeof *records);
    if (!reader_has_memory(reader, records))
        return;
    copy_spans(reader, blocks, block_count, first, records, end - first);
    timeline->is_cut = READ_FIELD(record, is_cut) != 0;
    /* The writer may have come round meanwhile, and may be one record past the end. */
    uint64_t reach = READ_FIELD(record, end) + 1;
    capacity = (uint64_t)READ_FIELD(record, block_count) * SPANS_IN_BLOCK;
    bool may_wrap = !reader->is_saved && !timeline->is_slow_call;
    uint64_t trusted = larger_of(first, may_wrap ? reach - smaller_of(reach, capacity) : 0);
    timeline->is_cut |= trusted > cleared;
    if (trusted < end && READ_FIELD(record, serial) == serial)
        decode_spans(reader, records + (trusted - first), end - trusted, timeline);
    free(records);
}

static void read_timelines_of_kind(struct reader *reader, enum section_kind kind)
{
    const struct region_timeline *record = reader_first_section(reader, kind, sizeof *record);
    for (; record; record = reader_next_section(reader, kind, sizeof *record)) {
        if (READ_FIELD(record, clears) != reader->control.state.clears)
            continue;
        uint32_t *first = index_map_slot(&reader->timelines_by_thread, READ_FIELD(record, thread));
        struct timeline_copy *copy = first ? ARRAY_ADD(reader->timelines) : NULL;
        if (!reader_has_memory(reader, copy))
            return;
        copy->next = *first;
        *first = reader->timelines.count - 1;
        copy->timeline.is_slow_call = kind == SECTION_SLOW_CALL;
        read_spans(reader, record, &copy->timeline);
    }
}

void read_timelines(struct reader *reader)
{
    read_timelines_of_kind(reader, SECTION_SLOW_CALL);
    read_timelines_of_kind(reader, SECTION_TIMELINE);
}

/* Goes back from the present state, which each switch has turned round. */
static void find_gaps_between_switches(const struct reader *reader, struct profile_process *process)
{
    const struct region_live *live = REGION_AT(region_live, reader->base, REGION_LIVE_OFFSET);
    const uint64_t cleared = reader->control.state.cleared_recorded;
    const uint64_t count = READ_FIELD(live, timeline_switch_count);
    struct timeline_gaps *gaps = &process->timeline_gaps;
    uint64_t to = count > 0 ? ticks_since(reader->recorded_now, cleared) : 0;
    for (uint64_t ago = 0; to > 0; ago++) {
        bool is_off = process->has_timeline == (ago % 2 == 1);
        uint64_t slot = (count - 1 - ago) % TIMELINE_SWITCHES_KEPT;
        uint64_t from = ago < smaller_of(count, TIMELINE_SWITCHES_KEPT)
                            ? ticks_since(READ_FIELD(live, timeline_switches[slot]), cleared)
                            : 0;
        bool hides_switches = ago == TIMELINE_SWITCHES_KEPT && count > ago;
        if ((is_off || hides_switches) && from < to)
            gaps->at[gaps->count++] = (struct timeline_gap){from, to};
        to = from;
    }
}

void read_timeline_gaps(struct reader *reader, struct profile_process *process)
{
    const struct region_timeline_gaps *record =
        reader_first_section(reader, SECTION_TIMELINE_GAPS, sizeof *record);
    /* A switch has no time on a clock that each thread keeps for itself. */
    if (!reader->is_saved && !clock_is_per_thread(process->facts.clock))
        find_gaps_between_switches(reader, process);
    else if (record)
        process->timeline_gaps = record->gaps;
    if (process->timeline_gaps.count > COUNT_OF(process->timeline_gaps.at)) {
        process->timeline_gaps.count = 0;
        reader_fail(reader, READ_DAMAGED);
    }
}

/* A call may have figures of nothing, if it was open at a clear. */
static void mark_path_used(struct profile_thread *thread, uint32_t step)
{
    for (; !thread->steps.at[step].is_used; step = thread->steps.at[step].from)
        thread->steps.at[step].is_used = true;
}

void read_timelines_of_thread(struct reader *reader, uint32_t offset, const struct index_map *steps,
                              uint64_t shift)
{
    struct profile *profile = reader->profile;
    struct profile_process *process = &profile->processes.at[profile->processes.count - 1];
    for (uint32_t at = index_map_get(&reader->timelines_by_thread, offset); at != NO_INDEX;
         at = reader->timelines.at[at].next) {
        struct profile_timeline *timeline = &reader->timelines.at[at].timeline;
        timeline->thread = process->thread_count - 1;
        for (struct span *span = timeline->spans.at,
                         *end = span ? span + timeline->spans.count : NULL;
             span != end; span++) {
            span->start_ticks = ticks_since(span->start_ticks + shift, 0);
            span->step = index_map_get(steps, key_of_step(span->step));
            if (span->step == NO_INDEX || span->step == 0 || span->ticks > INT64_MAX) {
                reader_fail(reader, READ_DAMAGED);
                return;
            }
            mark_path_used(&profile->threads.at[profile->threads.count - 1], span->step);
        }
        if (timeline->spans.count > 0 &&
            reader_has_memory(reader, ARRAY_APPEND(process->timelines, *timeline)))
            memset(timeline, 0, sizeof *timeline);
    }
}

void read_timelines_finish(struct reader *reader)
{
    for (uint32_t i = 0; i < reader->timelines.count; i++)
        free(reader->timelines.at[i].timeline.spans.at);
    free(reader->timelines.at);
    index_map_free(&reader->timelines_by_thread);
}
