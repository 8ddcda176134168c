#include "profile/write.h"

#include "os/os.h"
#include "region/checksum.h"
#include "region/histogram.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    const struct profile *profile;
    ARRAY_OF(uint64_t) words;
    size_t region_start;
    uint32_t timelines_written; /* of this region */
    struct index_map written;   /* offsets of this region's texts, zones, steps and counters */
    ARRAY_OF(uint8_t) numbers;  /* encoded, for the record that is written next */
    int error;
};

/* Keys of `written`: a text's index as it is, and these above a zone's index or a former offset. */
#define WRITTEN_ZONE (UINT64_C(1) << 32)
#define WRITTEN_RECORD (UINT64_C(2) << 32)

static bool writer_has_memory(struct writer *writer, bool had_enough)
{
    writer->error = had_enough ? writer->error : ENOMEM;
    return had_enough;
}

/* Returns the offset of zeroed room in the region. After an error, that is 0. */
static uint32_t reserve_record(struct writer *writer, size_t size)
{
    uint64_t offset = (uint64_t)writer->words.count * 8 - writer->region_start;
    uint32_t wanted = writer->words.count + (uint32_t)(round_up_to(size, 8) / 8);
    if (writer->error == 0 && offset + size > REGION_MAX_SIZE)
        writer->error = EFBIG;
    if (writer->error == 0 && !ARRAY_FILL(writer->words, wanted))
        writer->error = ENOMEM;
    return writer->error ? 0 : (uint32_t)offset;
}

static void fill_record(struct writer *writer, size_t offset, const void *record, size_t size)
{
    if (writer->error == 0 && size > 0)
        memcpy((char *)writer->words.at + writer->region_start + offset, record, size);
}

static uint32_t write_record(struct writer *writer, const void *record, size_t size)
{
    uint32_t offset = reserve_record(writer, size);
    fill_record(writer, offset, record, size);
    return offset;
}

/* For the records that frames and timelines name. */
static uint32_t write_aligned_record(struct writer *writer, const void *record, size_t size)
{
    uint32_t end = reserve_record(writer, 0);
    reserve_record(writer, (size_t)(round_up_to(end, FRAME_RECORD_ALIGNMENT) - end));
    return write_record(writer, record, size);
}

static uint32_t remember_offset(struct writer *writer, uint64_t key, uint32_t offset)
{
    uint32_t *slot = index_map_slot(&writer->written, key);
    return writer_has_memory(writer, slot) ? (*slot = offset) : offset;
}

static void encode_numbers(struct writer *writer, const uint64_t *numbers, uint32_t count)
{
    enum { LONGEST_NUMBER = 10 };
    uint32_t used = writer->numbers.count;
    if (!writer_has_memory(writer, ARRAY_GROW(writer->numbers, count * LONGEST_NUMBER)))
        return;
    uint8_t *out = writer->numbers.at + used;
    for (size_t i = 0; i < count; i++)
        out = encode_number(out, numbers[i]);
    writer->numbers.count = (uint32_t)(out - writer->numbers.at);
}

static uint32_t write_bytes(struct writer *writer, const void *bytes, uint32_t length)
{
    struct region_text record = {length};
    uint32_t offset = reserve_record(writer, sizeof record + length);
    fill_record(writer, offset, &record, sizeof record);
    fill_record(writer, offset + sizeof record, bytes, length);
    return offset;
}

static uint32_t write_text(struct writer *writer, uint32_t index)
{
    uint32_t offset = index == NO_INDEX ? 0 : index_map_get(&writer->written, index);
    if (offset != NO_INDEX)
        return offset;
    struct text text = writer->profile->texts.at[index];
    offset = write_bytes(writer, text.bytes, (uint32_t)smaller_of(text.length, REGION_TEXT_MAX));
    return remember_offset(writer, index, offset);
}

static uint32_t write_zone(struct writer *writer, uint32_t index)
{
    uint64_t key = WRITTEN_ZONE | index;
    uint32_t offset = index == NO_INDEX ? 0 : index_map_get(&writer->written, key);
    if (offset != NO_INDEX)
        return offset;
    const struct profile_zone *zone = &writer->profile->zones.at[index];
    struct region_code_zone record = {.zone = {.kind = zone->kind, .line = zone->line},
                                      .offset = zone->offset};
    record.zone.name = write_text(writer, zone->name);
    record.zone.file = write_text(writer, zone->file);
    record.full_name = write_text(writer, zone->full_name);
    record.module = write_text(writer, zone->module);
    if (zone->kind == ZONE_BLOCK) {
        struct region_block_zone block = {record.zone, zone->guest_address, zone->block, 0};
        return remember_offset(writer, key, write_record(writer, &block, sizeof block));
    }
    size_t size = zone_kind_has_code(zone->kind) ? sizeof record : sizeof record.zone;
    return remember_offset(writer, key, write_record(writer, &record, size));
}

static uint32_t write_buckets(struct writer *writer, const struct profile_bucket *buckets,
                              uint32_t count)
{
    writer->numbers.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t distance = buckets[i].bucket - (i > 0 ? buckets[i - 1].bucket + 1 : 0);
        encode_numbers(writer, (const uint64_t[]){distance, buckets[i].count}, 2);
    }
    return write_bytes(writer, writer->numbers.at, writer->numbers.count) | TALLY_PACKED;
}

static uint32_t write_tally(struct writer *writer, const struct profile_thread *thread,
                            uint32_t index)
{
    const struct profile_tally *tally = &thread->tallies.at[index];
    struct region_tally record = {.min_ticks = tally->min_ticks,
                                  .max_ticks = tally->max_ticks,
                                  .instant_calls = tally->instant_calls,
                                  .unbucketed_calls = tally->unbucketed_calls,
                                  .max_reentries = tally->max_reentries};
    if (tally->bucket_count > 0)
        record.octaves =
            write_buckets(writer, &thread->buckets.at[tally->first_bucket], tally->bucket_count);
    record.zone = write_zone(writer, tally->zone);
    return write_record(writer, &record, sizeof record);
}

/* Fills `offsets`, which has room for each step and then for each tally. */
static void write_steps(struct writer *writer, const struct profile_thread *thread,
                        uint32_t *offsets, struct region_thread *owner)
{
    uint32_t *tallies = offsets + thread->steps.count;
    const struct profile_process *process = &writer->profile->processes.at[thread->process];
    bool is_named_by_line =
        process->history.count > 0 || process->frame_sets.count > 0 || process->timelines.count > 0;
    for (uint32_t i = 0; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        const uint64_t *figures = step_figures(thread, i);
        if (!step->is_used)
            continue;
        if (i > 0 && tallies[step->tally] == 0)
            tallies[step->tally] = write_tally(writer, thread, step->tally);
        struct region_step record = {.identity = (uint64_t)offsets[step->from] << 32,
                                     .self_ticks = figures[COLUMN_TICKS],
                                     .calls = figures[COLUMN_CALLS],
                                     .bytes = figures[COLUMN_BYTES],
                                     .tally = i > 0 ? tallies[step->tally] : 0,
                                     .next = owner->first_step,
                                     .flags = (uint8_t)step->flags};
        owner->first_step = offsets[i] = write_aligned_record(writer, &record, sizeof record);
        if (is_named_by_line)
            remember_offset(writer, WRITTEN_RECORD | step->offset, offsets[i]);
        owner->last_ticks += record.self_ticks;
    }
}

static void write_open_zones(struct writer *writer, const struct profile_thread *thread,
                             const uint32_t *offsets, struct region_thread *owner)
{
    struct region_open_zone record = {.step_and_flags = (uint64_t)OPEN_ROOT << 32 | offsets[0]};
    owner->top = reserve_record(writer, ((size_t)thread->open.count + 1) * sizeof record);
    fill_record(writer, owner->top, &record, sizeof record);
    for (uint32_t i = 0; i < thread->open.count; i++) {
        const struct profile_open_zone *zone = &thread->open.at[i];
        struct region_label label;
        uint64_t flags = label_to_record(label_in(&thread->labels, zone->label), &label);
        record = (struct region_open_zone){.start_ticks = owner->last_ticks - zone->open_ticks,
                                           .step_and_flags = flags << 32 | offsets[zone->step]};
        if (flags != 0)
            record.label = write_record(writer, &label,
                                        offsetof(struct region_label, text) + (size_t)label.length);
        owner->top += (uint32_t)sizeof record;
        fill_record(writer, owner->top, &record, sizeof record);
    }
}

static void write_warnings(struct writer *writer, const struct profile_process *process,
                           struct region_header *header, uint32_t *first)
{
    for (uint32_t i = process->warnings.count; i > 0; i--) {
        const struct profile_warning *warning = &process->warnings.at[i - 1];
        if (process->thread_count == 0 && warning->code < COUNT_OF(header->warnings))
            header->warnings[warning->code] += (uint32_t)warning->count;
        struct region_warning record = {
            .count = warning->count, .next = *first, .code = warning->code, .line = warning->line};
        record.zone = write_zone(writer, warning->zone);
        record.file = write_text(writer, warning->file);
        *first = write_record(writer, &record, sizeof record);
    }
}

/* Makes a ring, for the thread last written, of the records from `start` on. */
static void write_ring(struct writer *writer, enum section_kind kind, uint32_t start, bool is_cut,
                       struct region_header *header)
{
    struct region_timeline record = {.section = {header->first_section, kind, sizeof record, 0},
                                     .end = ticks_since(reserve_record(writer, 0), start) /
                                            sizeof(struct region_span),
                                     .thread = header->first_thread,
                                     .is_cut = is_cut};
    record.block_count = (uint32_t)(round_up_to(record.end, SPANS_IN_BLOCK) / SPANS_IN_BLOCK);
    record.blocks = reserve_record(writer, record.block_count * sizeof start);
    for (uint32_t i = 0; i < record.block_count;
         i++, start += SPANS_IN_BLOCK * (uint32_t)sizeof(struct region_span))
        fill_record(writer, record.blocks + i * sizeof start, &start, sizeof start);
    header->first_section = write_record(writer, &record, sizeof record);
}

static size_t encode_label(const struct profile_label *label, struct region_span *records)
{
    struct region_label record;
    return label ? label_encode(&record, label_to_record(label, &record), records) : 0;
}

static void write_timeline(struct writer *writer, const struct profile_timeline *timeline,
                           const uint32_t *offsets, uint64_t base_ticks,
                           struct region_header *header)
{
    uint32_t start = reserve_record(writer, 0);
    for (uint32_t i = 0; i < timeline->spans.count; i++) {
        struct span span = timeline->spans.at[i];
        struct region_span records[MOST_RECORDS_OF_A_CALL];
        size_t count = encode_label(timeline_label(timeline, i), records);
        count += span_encode((struct span){span.start_ticks - base_ticks, span.ticks,
                                           offsets[span.step], span.depth},
                             records + count);
        write_record(writer, records, count * sizeof *records);
    }
    write_ring(writer, timeline->is_slow_call ? SECTION_SLOW_CALL : SECTION_TIMELINE, start,
               timeline->is_cut, header);
}

static void write_messages(struct writer *writer, const struct profile_thread *thread,
                           uint64_t base_ticks, struct region_header *header)
{
    uint32_t start = reserve_record(writer, 0);
    for (uint32_t i = 0; i < thread->messages.count; i++) {
        struct region_span records[MOST_RECORDS_OF_A_CALL];
        size_t count =
            encode_label(label_in(&thread->labels, thread->messages.at[i].label), records);
        records[count++] = record_of_kind(RING_MARK, thread->messages.at[i].ticks - base_ticks, 0);
        write_record(writer, records, count * sizeof *records);
    }
    if (thread->messages.count > 0)
        write_ring(writer, SECTION_MESSAGES, start, false, header);
}

static void write_thread(struct writer *writer, const struct profile_thread *thread,
                         uint32_t first_warning, struct region_header *header)
{
    struct text name = writer->profile->texts.at[thread->name];
    struct region_thread record = {.next = header->first_thread,
                                   .first_warning = first_warning,
                                   .tid = thread->tid,
                                   .state = thread->has_ended ? THREAD_ENDED : THREAD_RUNNING,
                                   .thread_count = thread->thread_count,
                                   .is_fiber = thread->is_fiber,
                                   .leaves_out = thread->leaves_out,
                                   .left_out_ticks = thread->left_out_ticks};
    memcpy(record.names[0], name.bytes,
           (size_t)smaller_of(name.length, REGION_THREAD_NAME_SIZE - 1));
    uint32_t *offsets =
        calloc((size_t)thread->steps.count + thread->tallies.count, sizeof *offsets);
    if (!writer_has_memory(writer, offsets))
        return;
    const struct profile_process *process = &writer->profile->processes.at[thread->process];
    if (process_is_recorded(process))
        write_steps(writer, thread, offsets, &record);
    else
        record.first_step = offsets[0] = reserve_record(writer, sizeof(struct region_step));
    write_open_zones(writer, thread, offsets, &record);
    record.base_ticks = thread->end_ticks - record.last_ticks;
    header->first_thread = write_record(writer, &record, sizeof record);
    write_messages(writer, thread, record.base_ticks, header);
    /* Timelines are in the order of their threads. */
    for (; writer->timelines_written < process->timelines.count; writer->timelines_written++) {
        const struct profile_timeline *timeline = &process->timelines.at[writer->timelines_written];
        if (&writer->profile->threads.at[process->first_thread + timeline->thread] != thread)
            break;
        write_timeline(writer, timeline, offsets, record.base_ticks, header);
    }
    free(offsets);
}

static void write_launch(struct writer *writer, const struct launch *launch,
                         struct region_header *header)
{
    struct region_launch record = {{header->first_section, SECTION_LAUNCH, sizeof record, 0},
                                   *launch};
    if (launch->family != 0 || launch->has_rank)
        header->first_section = write_record(writer, &record, sizeof record);
}

static void write_timeline_gaps(struct writer *writer, const struct timeline_gaps *gaps,
                                struct region_header *header)
{
    struct region_timeline_gaps record = {
        {header->first_section, SECTION_TIMELINE_GAPS, sizeof record, 0}, *gaps};
    if (gaps->count > 0)
        header->first_section = write_record(writer, &record, sizeof record);
}

static void write_counters(struct writer *writer, const struct profile_process *process,
                           struct region_header *header)
{
    for (uint32_t i = 0; i < process->counters.count; i++) {
        const struct profile_counter *counter = &process->counters.at[i];
        struct region_counter record = {
            .section = {header->first_section, SECTION_COUNTER, sizeof record, 0},
            .last = bits_of_double(counter->values.last),
            .min = bits_of_double(counter->values.min),
            .max = bits_of_double(counter->values.max),
            .name = write_text(writer, counter->name)};
        header->first_section =
            remember_offset(writer, WRITTEN_RECORD | counter->offset,
                            write_aligned_record(writer, &record, sizeof record));
    }
}

/* Its entries name records by offset, and those have moved. */
static uint8_t *encode_frame_anew(const struct writer *writer, const struct frame *frame,
                                  uint8_t *out)
{
    struct frame_entry entry;
    uint32_t previous = 0;
    out = encode_number(out, frame->ticks);
    for (struct frame_decoder decoder = frame_entries(frame); decode_entry(&decoder, &entry);) {
        uint32_t offset = index_map_get(&writer->written, WRITTEN_RECORD | entry.record);
        if (offset != NO_INDEX)
            out = entry.is_counter
                      ? encode_counter(out, &previous, offset, entry.values)
                      : encode_step(out, &previous, offset, entry.calls, entry.self_ticks);
    }
    return encode_frame_end(out, frame->pause_ticks);
}

/* `set` is NULL for the frames that have no name. */
static void write_history(struct writer *writer, const struct history *history,
                          const struct profile_frame_set *set, struct region_header *header)
{
    /* An entry has two bytes or more, and its head grows by at most four. */
    enum { MOST_GROWTH = 3 };
    size_t most = 1;
    for (uint32_t i = 0; i < history->frames.count; i++)
        most += MOST_GROWTH * history->frames.at[i].size + FRAME_ENTRY_MAX_SIZE;
    uint8_t *bytes = malloc(most);
    uint8_t *out = bytes;
    if (!writer_has_memory(writer, bytes))
        return;
    for (uint32_t i = 0; i < history->frames.count; i++)
        out = encode_frame_anew(writer, &history->frames.at[i], out);
    struct region_history_block block = {.first_frame = history->count - history->frames.count,
                                         .size = (uint32_t)(out - bytes)};
    uint32_t offset = write_record(writer, &block, sizeof block);
    write_record(writer, bytes, (size_t)(out - bytes));
    free(bytes);
    struct region_frame_set record = {.history = {.frame_count = history->count,
                                                  .closed_recorded = history->end_ticks,
                                                  .end = (uint64_t)offset << 32 | block.size},
                                      .longest_ticks = set ? set->longest_ticks : 0,
                                      .total_ticks = set ? set->total_ticks : 0,
                                      .name = set ? write_text(writer, set->name) : 0};
    uint32_t size = set ? sizeof record : sizeof record.history;
    record.history.section = (struct region_section){
        header->first_section, set ? SECTION_FRAME_SET : SECTION_HISTORY, size, 0};
    header->first_section = write_record(writer, &record, size);
}

static void encode_tables(struct writer *writer, const struct profile_thread *thread)
{
    encode_numbers(writer, step_figures(thread, 0), thread->width);
    encode_numbers(writer, &(uint64_t){thread->steps.count - 1}, 1);
    for (uint32_t i = 1; i < thread->steps.count; i++) {
        const struct profile_step *step = &thread->steps.at[i];
        const uint64_t place[] = {(uint64_t)(i - step->from) * STEP_FLAG_VALUES + step->flags,
                                  write_zone(writer, step->zone)};
        encode_numbers(writer, place, COUNT_OF(place));
        encode_numbers(writer, step_figures(thread, i), thread->width);
    }
    encode_numbers(writer, &(uint64_t){thread->spots.count}, 1);
    for (uint32_t i = 0; i < thread->spots.count; i++) {
        const struct profile_spot *spot = &thread->spots.at[i];
        uint32_t zone = write_zone(writer, spot->zone);
        uint32_t caller = write_zone(writer, spot->caller);
        const uint64_t place[] = {spot->kind, zone,         caller, write_text(writer, spot->file),
                                  spot->line, spot->address};
        encode_numbers(writer, place, COUNT_OF(place));
        encode_numbers(writer, spot_figures(thread, i), thread->width);
    }
}

static void write_tables(struct writer *writer, const struct profile_process *process,
                         struct region_header *header)
{
    writer->numbers.count = 0;
    for (uint32_t i = 0; i < process->thread_count; i++)
        encode_tables(writer, &writer->profile->threads.at[process->first_thread + i]);
    size_t list_size = process->measures.count * sizeof(struct measure);
    size_t size = sizeof(struct region_tables) + list_size + writer->numbers.count;
    struct region_tables record = {{header->first_section, SECTION_TABLES, (uint32_t)size, 0},
                                   .samples = process->samples,
                                   .measure_count = process->measures.count,
                                   .usual_column = (uint16_t)process->usual_column,
                                   .usually_shows_inlined = process->usually_shows_inlined};
    memcpy(record.engine, process->engine, sizeof record.engine);
    uint32_t offset = header->first_section = reserve_record(writer, size);
    fill_record(writer, offset, &record, sizeof record);
    fill_record(writer, offset + sizeof record, process->measures.at, list_size);
    fill_record(writer, offset + sizeof record + list_size, writer->numbers.at,
                writer->numbers.count);
}

/* Makes a section of the numbers that have been encoded, if there are any. */
static void write_numbers(struct writer *writer, enum section_kind kind,
                          struct region_header *header)
{
    size_t size = sizeof(struct region_section) + writer->numbers.count;
    struct region_section section = {header->first_section, kind, (uint32_t)size, 0};
    if (writer->numbers.count == 0)
        return;
    header->first_section = reserve_record(writer, size);
    fill_record(writer, header->first_section, &section, sizeof section);
    fill_record(writer, header->first_section + sizeof section, writer->numbers.at,
                writer->numbers.count);
    writer->numbers.count = 0;
}

static void write_findings(struct writer *writer, const struct profile_process *process,
                           struct region_header *header)
{
    writer->numbers.count = 0;
    if (process->samples_by_column[0] > 0)
        encode_numbers(writer, process->samples_by_column, MOST_SAMPLE_COUNTS);
    write_numbers(writer, SECTION_SAMPLE_COUNTS, header);
    for (uint32_t i = 0; i < process->locks.count; i++) {
        const struct profile_lock *lock = &process->locks.at[i];
        const uint64_t facts[] = {lock->address, lock->ns,  write_text(writer, lock->name),
                                  lock->role,    lock->tid, lock->holder_tid};
        encode_numbers(writer, facts, COUNT_OF(facts));
        for (size_t at = 0; at < CALLERS_NAMED; at++)
            encode_numbers(writer, &(uint64_t){write_zone(writer, lock->site.zones[at])}, 1);
    }
    write_numbers(writer, SECTION_LOCKS, header);
    for (uint32_t i = 0; i < process->counter_changes.count; i++) {
        const struct counter_change *change = &process->counter_changes.at[i];
        const uint64_t facts[] = {
            change->counter, change->ticks, bits_of_double(change->values.last),
            bits_of_double(change->values.min), bits_of_double(change->values.max)};
        encode_numbers(writer, facts, COUNT_OF(facts));
    }
    write_numbers(writer, SECTION_COUNTER_CHANGES, header);
}

static void write_process(struct writer *writer, uint32_t index, uint32_t regions_after)
{
    const struct profile *profile = writer->profile;
    const struct profile_process *process = &profile->processes.at[index];
    struct region_header header = {.version = REGION_VERSION,
                                   .header_size = sizeof header,
                                   .regions_after = regions_after,
                                   .state = process->state,
                                   .end_signal = process->end_signal,
                                   .exit_code = process->exit_code,
                                   .has_exit_code = process->has_exit_code,
                                   .has_saved_itself = process->has_saved_itself,
                                   .paused = process->is_paused,
                                   .has_timeline = process->has_timeline,
                                   .rate_spread_ppm = process->rate_spread_ppm,
                                   .end = {.ticks = process->elapsed_ticks},
                                   .facts = process->facts,
                                   .ticker = process->ticker};
    if (process_is_recorded(process))
        header.usual_column = (uint8_t)process->usual_column;
    memcpy(header.magic, REGION_MAGIC, sizeof header.magic);
    writer->region_start = (size_t)writer->words.count * 8;
    writer->timelines_written = 0;
    reserve_record(writer, sizeof header);
    header.command = write_text(writer, process->command);
    uint32_t first_warning = 0;
    write_warnings(writer, process, &header, &first_warning);
    for (uint32_t i = 0; i < process->thread_count; i++)
        write_thread(writer, &profile->threads.at[process->first_thread + i],
                     i == 0 ? first_warning : 0, &header);
    write_launch(writer, &process->launch, &header);
    write_timeline_gaps(writer, &process->timeline_gaps, &header);
    write_counters(writer, process, &header);
    if (!process_is_recorded(process))
        write_tables(writer, process, &header);
    write_findings(writer, process, &header);
    if (process->history.count > 0)
        write_history(writer, &process->history, NULL, &header);
    for (uint32_t i = 0; i < process->frame_sets.count; i++)
        write_history(writer, &process->frame_sets.at[i].history, &process->frame_sets.at[i],
                      &header);
    header.size = header.used = reserve_record(writer, 0);
    fill_record(writer, 0, &header, sizeof header);
    if (writer->error == 0)
        region_seal(REGION_AT(region_header, writer->words.at, writer->region_start));
    index_map_free(&writer->written);
}

int profile_encode(const struct profile *profile, uint32_t first, uint32_t count, void **bytes,
                   size_t *size)
{
    struct writer writer = {.profile = profile};
    for (uint32_t i = 0; i < count && writer.error == 0; i++)
        write_process(&writer, first + i, count - 1 - i);
    free(writer.numbers.at);
    *bytes = writer.words.at;
    *size = (size_t)writer.words.count * 8;
    return writer.error;
}

int profile_save(const struct profile *profile, const char *path)
{
    void *bytes;
    size_t size;
    int error = profile_encode(profile, 0, profile->processes.count, &bytes, &size);
    if (error == 0)
        error = os_save_file(path, bytes, size);
    free(bytes);
    return error;
}
