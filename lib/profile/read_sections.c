/* Reads a region's sections: its frames, its launch and its counters. */
#include "profile/reader.h"

#include <stdlib.h>

/* A block's header as it was read. */
struct block_note {
    struct region_history_block header;
    uint32_t offset;
};

typedef ARRAY_OF(struct block_note) block_notes;

/* The writer never takes back its newest block, so the serial holds if the end has not moved. */
static bool find_newest_block(struct reader *reader, const struct region_history *record,
                              uint64_t *end, uint64_t *serial)
{
    enum { ATTEMPTS = 100 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t frame_count = READ_FIELD(record, frame_count);
        *end = READ_FIELD(record, end);
        const struct region_history_block *block =
            reader_peek(reader, (uint32_t)(*end >> 32), sizeof *block);
        if (!block)
            break;
        *serial = READ_FIELD(block, serial);
        if (READ_FIELD(record, end) == *end && READ_FIELD(record, frame_count) == frame_count)
            return true;
    }
    return false;
}

/* Goes back from the newest block to the one in which frame `wanted` begins, or as far as it can.
 */
static void list_blocks(struct reader *reader, const struct region_history *record, uint64_t wanted,
                        block_notes *blocks)
{
    uint64_t end;
    uint64_t serial;
    struct list_walk walk = {0, 0};
    if (!find_newest_block(reader, record, &end, &serial))
        return;
    for (uint32_t offset = (uint32_t)(end >> 32); offset != 0;) {
        const struct region_history_block *block = reader_peek(reader, offset, sizeof *block);
        if (!block)
            return;
        struct block_note note = {.offset = offset};
        note.header.first_frame_at = READ_FIELD(block, first_frame_at);
        note.header.first_frame = READ_FIELD(block, first_frame);
        note.header.previous = READ_FIELD(block, previous);
        note.header.size = blocks->count == 0 ? (uint32_t)end : READ_FIELD(block, size);
        note.header.serial = serial--;
        /* A block that the writer has taken back holds anything at all. */
        uint64_t oldest_serial = READ_FIELD(record, oldest_serial);
        if (note.header.serial < oldest_serial ||
            !reader_follow(reader, &walk, offset, sizeof *block + note.header.size))
            return;
        if (!reader_has_memory(reader, ARRAY_APPEND(*blocks, note)))
            return;
        bool is_far_enough =
            note.header.first_frame_at != NO_FRAME_BEGINS && note.header.first_frame <= wanted;
        offset = is_far_enough || note.header.serial == oldest_serial ? 0 : note.header.previous;
    }
}

static void split_frames(struct reader *reader, struct frame_decoder decoder, uint64_t number,
                         uint64_t wanted, uint64_t end, struct history *history)
{
    for (struct frame_entry entry; number < end && reader->result == READ_OK; number++) {
        uint64_t ticks = decode_number(&decoder);
        const uint8_t *entries = decoder.at;
        while (decode_entry(&decoder, &entry))
            continue;
        if (!decoder.at)
            reader_fail(reader, READ_DAMAGED);
        else if (number >= wanted &&
                 !history_add(history, (struct frame){ticks, entry.self_ticks, (uint8_t *)entries,
                                                      (size_t)(decoder.at - entries)}))
            reader_fail(reader, READ_NO_MEMORY);
    }
}

static void read_frames_from(struct reader *reader, const struct region_history *record,
                             uint64_t wanted, uint64_t end, struct history *history)
{
    block_notes blocks = {NULL, 0, 0};
    size_t size = 0;
    list_blocks(reader, record, wanted, &blocks);
    for (uint32_t i = 0; i < blocks.count; i++)
        size += blocks.at[i].header.size;
    uint8_t *bytes = malloc(size + 1);
    size_t at = 0;
    for (uint32_t i = blocks.count; bytes && i > 0; at += blocks.at[--i].header.size)
        memcpy(bytes + at,
               REGION_AT(region_history_block, reader->base, blocks.at[i - 1].offset) + 1,
               blocks.at[i - 1].header.size);
    reader_has_memory(reader, bytes);

    /* Only what was not taken back by the end of the copying can be trusted. */
    read_fence();
    uint64_t oldest_serial = READ_FIELD(record, oldest_serial);
    at = 0;
    for (uint32_t i = blocks.count; bytes && i > 0; at += blocks.at[--i].header.size) {
        const struct region_history_block *block = &blocks.at[i - 1].header;
        if (block->serial >= oldest_serial && block->first_frame_at < block->size) {
            struct frame_decoder decoder = {bytes + at + block->first_frame_at, bytes + size, 0};
            split_frames(reader, decoder, block->first_frame, wanted, end, history);
            break;
        }
    }
    free(bytes);
    free(blocks.at);
}

const void *reader_next_section(struct reader *reader, uint32_t kind, size_t size)
{
    while (reader->next_section != 0) {
        uint32_t own = reader->next_section;
        const struct region_section *section = reader_follow(reader, &reader->sections, own, 0)
                                                   ? reader_peek(reader, own, sizeof *section)
                                                   : NULL;
        if (!section)
            break;
        reader->next_section = READ_FIELD(section, next);
        if (READ_FIELD(section, kind) == kind)
            return reader_visit(reader, own, size);
    }
    return NULL;
}

const void *reader_first_section(struct reader *reader, uint32_t kind, size_t size)
{
    reader->sections = (struct list_walk){0, 0};
    reader->next_section = READ_FIELD(REGION_AT(region_header, reader->base, 0), first_section);
    return reader_next_section(reader, kind, size);
}

static uint64_t read_frames_of(struct reader *reader, const struct region_history *record,
                               struct history *history)
{
    uint64_t clears = reader->control.state.clears;
    if (history->clears != clears) {
        history_free(history);
        history->clears = clears;
    }
    if (!record || READ_FIELD(record, clears) != clears)
        return 0;
    uint64_t first = READ_FIELD(record, first_frame);
    uint64_t end = READ_FIELD(record, frame_count);
    history->end_ticks =
        READ_FIELD(record, closed_recorded) - reader->control.state.cleared_recorded;
    uint64_t wanted = larger_of(larger_of(first, history->next_number),
                                end - smaller_of(end, REGION_FRAMES_KEPT));
    if (wanted < end && !reader->reading.skips_frames)
        read_frames_from(reader, record, wanted, end, history);
    history->next_number = end;
    history->count = end - smaller_of(first, end);
    return READ_FIELD(record, frames_lost);
}

uint64_t read_history(struct reader *reader, struct history *history)
{
    return read_frames_of(
        reader, reader_first_section(reader, SECTION_HISTORY, sizeof(struct region_history)),
        history);
}

uint64_t read_frame_sets(struct reader *reader, struct profile_process *process)
{
    uint64_t lost = 0;
    const struct region_frame_set *record =
        reader_first_section(reader, SECTION_FRAME_SET, sizeof *record);
    for (; record; record = reader_next_section(reader, SECTION_FRAME_SET, sizeof *record)) {
        struct profile_frame_set *set = ARRAY_ADD(process->frame_sets);
        if (!reader_has_memory(reader, set))
            break;
        lost += read_frames_of(reader, &record->history, &set->history);
        set->count = set->history.count;
        set->history.end_ticks =
            ticks_since(set->history.end_ticks, READ_FIELD(record, pause_ticks));
        set->total_ticks = set->count > 0 ? READ_FIELD(record, total_ticks) : 0;
        set->longest_ticks = set->count > 0 ? READ_FIELD(record, longest_ticks) : 0;
        set->name = reader_text(reader, READ_FIELD(record, name));
        if (set->name == NO_INDEX)
            reader_fail(reader, READ_DAMAGED);
    }
    ARRAY_REVERSE(process->frame_sets, struct profile_frame_set);
    return lost;
}

void read_launch(struct reader *reader, struct profile_process *process)
{
    const struct region_launch *record =
        reader_first_section(reader, SECTION_LAUNCH, sizeof *record);
    if (record)
        process->launch = record->launch;
}

void read_counters(struct reader *reader, struct profile_process *process)
{
    const struct region_counter *record =
        reader_first_section(reader, SECTION_COUNTER, sizeof *record);
    for (; record; record = reader_next_section(reader, SECTION_COUNTER, sizeof *record)) {
        if (READ_FIELD(record, clears) != reader->control.state.clears)
            continue;
        struct profile_counter counter = {.values = {double_of_bits(READ_FIELD(record, last)),
                                                     double_of_bits(READ_FIELD(record, min)),
                                                     double_of_bits(READ_FIELD(record, max))},
                                          .name = reader_text(reader, READ_FIELD(record, name)),
                                          .offset =
                                              (uint32_t)((const char *)record - reader->base)};
        /* It has had no value but NaN. */
        if (counter.values.min > counter.values.max)
            counter.values.min = counter.values.max = counter.values.last;
        if (counter.name == NO_INDEX)
            reader_fail(reader, READ_DAMAGED);
        else if (!ARRAY_APPEND(process->counters, counter))
            reader_fail(reader, READ_NO_MEMORY);
    }
    /* The list has the newest first. */
    ARRAY_REVERSE(process->counters, struct profile_counter);
}
