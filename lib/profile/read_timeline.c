/* Reads the threads' timelines and slow calls, which their writers may be overwriting. */
#include "profile/reader.h"

#include <stdlib.h>
#include <string.h>

void reader_copy_records(struct reader *reader, const uint32_t *blocks, uint32_t block_count,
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

bool timeline_add_span(struct profile_timeline *timeline, struct span span,
                       const struct region_label *label, uint32_t label_flags)
{
    uint32_t number = label_store_add(&timeline->labels, label, label_flags);
    return number != NO_INDEX &&
           (number == 0 || (ARRAY_FILL(timeline->labels_of_spans, timeline->spans.count) &&
                            ARRAY_APPEND(timeline->labels_of_spans, number))) &&
           ARRAY_APPEND(timeline->spans, span);
}

static void decode_spans(struct reader *reader, const struct region_span *records, uint64_t count,
                         struct profile_timeline *timeline)
{
    struct record_decoder decoder = {.is_used = false};
    for (uint64_t i = 0; i < count && reader->result == READ_OK; i++) {
        struct span span = {0, 0, 0, 0};
        if (record_decode(&decoder, records[i], &span) >= RING_MARK)
            reader_has_memory(
                reader, timeline_add_span(timeline, span, &decoder.label, decoder.label_flags));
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
    reader_copy_records(reader, blocks, block_count, first, records, end - first);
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
        copy->kind = kind;
        copy->timeline.is_slow_call = kind == SECTION_SLOW_CALL;
        read_spans(reader, record, &copy->timeline);
    }
}

void read_timelines(struct reader *reader)
{
    read_timelines_of_kind(reader, SECTION_SLOW_CALL);
    read_timelines_of_kind(reader, SECTION_TIMELINE);
    read_timelines_of_kind(reader, SECTION_MESSAGES);
    read_timelines_of_kind(reader, SECTION_COUNTER_RING);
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

void thread_mark_path_used(struct profile_thread *thread, uint32_t step)
{
    for (; !thread->steps.at[step].is_used; step = thread->steps.at[step].from)
        thread->steps.at[step].is_used = true;
}

/* A mark whose label the ring has begun to overwrite is left out. */
static void take_messages(struct reader *reader, const struct profile_timeline *marks,
                          uint64_t shift)
{
    struct profile_thread *thread =
        &reader->profile->threads.at[reader->profile->threads.count - 1];
    for (uint32_t i = 0; i < marks->spans.count && reader->result == READ_OK; i++) {
        struct region_label text;
        if (!(label_to_record(timeline_label(marks, i), &text) & OPEN_HAS_TEXT))
            continue;
        struct profile_message message = {ticks_since(marks->spans.at[i].start_ticks + shift, 0),
                                          label_store_add(&thread->labels, &text, OPEN_HAS_TEXT)};
        reader_has_memory(reader,
                          message.label != NO_INDEX && ARRAY_APPEND(thread->messages, message));
    }
}

static void take_counter_values(struct reader *reader, struct profile_process *process,
                                const struct profile_timeline *marks, uint64_t shift)
{
    struct index_map by_offset = {NULL, 0, 0};
    for (uint32_t i = 0; i < process->counters.count; i++) {
        uint32_t *slot = index_map_slot(&by_offset, process->counters.at[i].offset);
        if (reader_has_memory(reader, slot))
            *slot = i;
    }
    for (uint32_t i = 0; i < marks->spans.count && reader->result == READ_OK; i++) {
        const struct profile_label *label = timeline_label(marks, i);
        uint32_t counter = index_map_get(&by_offset, marks->spans.at[i].step);
        if (!label_has_value(label) || counter == NO_INDEX)
            continue;
        double value = double_of_bits(label->value);
        struct counter_change change = {ticks_since(marks->spans.at[i].start_ticks + shift, 0),
                                        {value, value, value},
                                        counter,
                                        process->counter_changes.count};
        reader_has_memory(reader, ARRAY_APPEND(process->counter_changes, change));
    }
    index_map_free(&by_offset);
}

void read_timelines_of_thread(struct reader *reader, uint32_t offset, const struct index_map *steps,
                              uint64_t shift)
{
    struct profile *profile = reader->profile;
    struct profile_process *process = &profile->processes.at[profile->processes.count - 1];
    for (uint32_t at = index_map_get(&reader->timelines_by_thread, offset); at != NO_INDEX;
         at = reader->timelines.at[at].next) {
        struct profile_timeline *timeline = &reader->timelines.at[at].timeline;
        uint32_t kind = reader->timelines.at[at].kind;
        if (kind == SECTION_MESSAGES)
            take_messages(reader, timeline, shift);
        if (kind == SECTION_COUNTER_RING)
            take_counter_values(reader, process, timeline, shift);
        if (kind == SECTION_MESSAGES || kind == SECTION_COUNTER_RING)
            continue;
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
            thread_mark_path_used(&profile->threads.at[profile->threads.count - 1], span->step);
        }
        if (timeline->spans.count > 0 &&
            reader_has_memory(reader, ARRAY_APPEND(process->timelines, *timeline)))
            memset(timeline, 0, sizeof *timeline);
    }
}

static int earliest_change_first(const void *left, const void *right)
{
    const struct counter_change *a = left;
    const struct counter_change *b = right;
    return a->ticks != b->ticks ? compare_numbers(a->ticks, b->ticks)
                                : compare_numbers(a->order, b->order);
}

void read_timelines_finish(struct reader *reader)
{
    struct profile *profile = reader->profile;
    if (!reader->is_saved)
        ARRAY_SORT(profile->processes.at[profile->processes.count - 1].counter_changes,
                   earliest_change_first);
    for (uint32_t i = 0; i < reader->timelines.count; i++)
        profile_free_timeline(&reader->timelines.at[i].timeline);
    free(reader->timelines.at);
    index_map_free(&reader->timelines_by_thread);
}
