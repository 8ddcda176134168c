#include "run/drain.h"

#include <fcntl.h>
#include <unistd.h>

enum { RECENT_STEPS = 64 };

struct drained_ring {
    const struct region_timeline *shared;
    const struct region_thread *thread;
    enum stream_kind kind;
    struct stream *stream;
    uint64_t clears;
    uint64_t next; /* the first record that it has not taken */
    struct record_decoder decoder;
    uint64_t last_ticks;
    uint64_t lost; /* records, since its last entry */
    /* Of a ring of calls: the places of the thread's steps, which are in the order of their making.
     */
    struct index_map steps;
    uint32_t step_count;
    uint32_t newest_step;
    struct recent_step {
        uint32_t offset, place;
    } recent_steps[RECENT_STEPS];
};

typedef ARRAY_OF(uint32_t) offset_list;

/* Lists the records, newest first, that a list has gained in front of `known`. */
static void list_new_records(struct reader *reader, uint32_t offset, uint32_t known,
                             size_t link_offset, offset_list *offsets)
{
    struct list_walk walk = {0, 0};
    reader->budget = reader->size;
    while (offset != 0 && offset != known) {
        const char *record = reader_follow(reader, &walk, offset, link_offset + sizeof offset);
        if (!reader_has_memory(reader, record && ARRAY_APPEND(*offsets, offset)))
            return;
        offset = load_acquire((const uint32_t *)(record + link_offset));
    }
}

/* Gives each new record of a list the place that the profile's reader gives it. */
static void number_new_records(struct reader *reader, uint32_t offset, size_t link_offset,
                               struct index_map *places, uint32_t *count, uint32_t *newest)
{
    offset_list offsets = {NULL, 0, 0};
    list_new_records(reader, offset, *newest, link_offset, &offsets);
    for (uint32_t i = offsets.count; i-- > 0;) {
        uint32_t *place = index_map_slot(places, key_of_step(offsets.at[i]));
        if (reader_has_memory(reader, place))
            *place = (*count)++;
    }
    *newest = offset;
    free(offsets.at);
}

static void add_ring(struct drain *drain, uint32_t offset, enum stream_kind kind)
{
    struct reader *reader = &drain->reader;
    const struct region_header *header = mapped_header(&drain->region);
    const struct region_timeline *shared = reader_peek(reader, offset, sizeof *shared);
    uint32_t thread = shared ? READ_FIELD(shared, thread) : 0;
    number_new_records(reader, READ_FIELD(header, first_thread),
                       offsetof(struct region_thread, next), &drain->threads_by_offset,
                       &drain->thread_count, &drain->newest_thread);
    struct stream_name name = {header->facts.identity,
                               index_map_get(&drain->threads_by_offset, key_of_step(thread)), kind};
    struct drained_ring ring = {shared, reader_peek(reader, thread, REGION_LEAST_THREAD_SIZE),
                                .kind = kind};
    /* The library times its own cost on a thread that is in no list. */
    if (reader->result != READ_OK || name.thread == NO_INDEX)
        return;
    ring.stream = trace_writer_stream(drain->writer, name);
    reader_has_memory(reader, ARRAY_APPEND(drain->rings, ring));
}

static void find_new_rings(struct drain *drain)
{
    static const uint32_t sections[] = {[STREAM_CALLS] = SECTION_TIMELINE,
                                        [STREAM_MESSAGES] = SECTION_MESSAGES,
                                        [STREAM_COUNTERS] = SECTION_COUNTER_RING};
    offset_list offsets = {NULL, 0, 0};
    uint32_t newest = READ_FIELD(mapped_header(&drain->region), first_section);
    list_new_records(&drain->reader, newest, drain->newest_section,
                     offsetof(struct region_section, next), &offsets);
    drain->newest_section = newest;
    for (uint32_t i = 0; i < offsets.count; i++) {
        const struct region_section *section =
            reader_peek(&drain->reader, offsets.at[i], sizeof *section);
        for (uint32_t kind = 0; section && kind < COUNT_OF(sections); kind++)
            if (READ_FIELD(section, kind) == sections[kind])
                add_ring(drain, offsets.at[i], kind);
    }
    free(offsets.at);
}

static void note_gap(struct drained_ring *ring, uint64_t to)
{
    stream_add_gap(ring->stream, ring->last_ticks, to, ring->lost);
    ring->lost = 0;
}

static uint32_t place_of_step(struct drained_ring *ring, uint32_t offset)
{
    struct recent_step *recent = &ring->recent_steps[key_of_step(offset) % RECENT_STEPS];
    if (recent->offset != offset)
        *recent = (struct recent_step){offset, index_map_get(&ring->steps, key_of_step(offset))};
    return recent->place;
}

static void take_records(struct drained_ring *ring, const struct region_span *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct span span = {0};
        if (record_decode(&ring->decoder, records[i], &span) < RING_MARK)
            continue;
        struct entry entry = {span.start_ticks, span.start_ticks + span.ticks, span.step,
                              .depth = span.depth};
        if (ring->kind == STREAM_CALLS)
            entry.step = place_of_step(ring, span.step);
        if (entry.step == NO_INDEX)
            continue;
        if (ring->lost > 0)
            note_gap(ring, entry.start >= ring->last_ticks ? entry.start : entry.end);
        stream_add(ring->stream, &entry, &ring->decoder.label, ring->decoder.label_flags);
        ring->last_ticks = entry.end;
    }
}

static void skip_to(struct drained_ring *ring, uint64_t next, bool is_lost)
{
    ring->lost = is_lost ? ring->lost + (next - ring->next) : 0;
    ring->next = next;
    ring->decoder = (struct record_decoder){.is_used = false};
}

/* As the profile's reader places its thread's timeline. */
static uint64_t shift_of_thread(const struct drain *drain, const struct region_thread *thread)
{
    if (clock_is_per_thread(mapped_header(&drain->region)->facts.clock))
        return 0 - READ_FIELD(thread, origin_ticks);
    return READ_FIELD(thread, base_ticks) - drain->reader.control.state.cleared_recorded;
}

static void follow_clear(struct drained_ring *ring)
{
    uint64_t clears = READ_FIELD(ring->shared, clears);
    uint64_t first = READ_FIELD(ring->shared, first);
    if (clears != ring->clears || first > ring->next)
        skip_to(ring, larger_of(first, ring->next), false);
    ring->clears = clears;
    stream_set_clears(ring->stream, clears);
}

static const uint32_t *blocks_of(struct reader *reader, const struct drained_ring *ring,
                                 uint32_t *count)
{
    *count = READ_FIELD(ring->shared, block_count);
    if (*count == 0 || *count > reader->size / sizeof(struct region_span) / SPANS_IN_BLOCK)
        reader_fail(reader, READ_DAMAGED);
    return reader_peek(reader, READ_FIELD(ring->shared, blocks), *count * sizeof(uint32_t));
}

static void drain_ring(struct drain *drain, struct drained_ring *ring, bool has_ended)
{
    struct reader *reader = &drain->reader;
    /* The end first: the blocks and the steps that are read after it cover all before it. */
    uint64_t end = READ_FIELD(ring->shared, end);
    uint32_t block_count;
    follow_clear(ring);
    stream_set_shift(ring->stream, shift_of_thread(drain, ring->thread));
    const uint32_t *blocks = ring->next < end ? blocks_of(reader, ring, &block_count) : NULL;
    if (blocks && ring->kind == STREAM_CALLS)
        number_new_records(reader, READ_FIELD(ring->thread, first_step),
                           offsetof(struct region_step, next), &ring->steps, &ring->step_count,
                           &ring->newest_step);
    while (blocks && ring->next < end && reader->result == READ_OK) {
        struct region_span records[SPANS_IN_BLOCK];
        size_t count = (size_t)smaller_of(end - ring->next, SPANS_IN_BLOCK);
        reader->budget = reader->size;
        reader_copy_records(reader, blocks, block_count, ring->next, records, count);
        uint64_t oldest = live_ring_oldest(ring->shared);
        /* Right behind a writer that has come round, it would be overtaken again at once. */
        if (oldest > ring->next) {
            skip_to(ring, oldest + (has_ended ? 0 : live_ring_capacity(ring->shared) / 4), true);
        } else if (reader->result == READ_OK) {
            take_records(ring, records, count);
            ring->next += count;
        }
    }
}

static void drain_frames(struct drain *drain)
{
    struct history *frames = &drain->frames;
    const struct stream_name name = {mapped_header(&drain->region)->facts.identity, 0,
                                     STREAM_FRAMES};
    profile_read_new_frames(frames, drain->region.bytes, drain->region.size);
    if (frames->frames.count > 0)
        stream_add_frames(trace_writer_stream(drain->writer, name), frames);
    while (frames->frames.count > 0)
        free(frames->frames.at[--frames->frames.count].entries);
}

void drain_rings(struct drain *drain, bool has_ended)
{
    struct reader *reader = &drain->reader;
    reader->base = drain->region.bytes;
    reader->size = (uint32_t)smaller_of(drain->region.size, REGION_MAX_SIZE);
    if (!reader_peek(reader, REGION_LIVE_OFFSET, sizeof(struct region_live)))
        return;
    reader->control = control_read(REGION_AT(region_live, reader->base, REGION_LIVE_OFFSET));
    find_new_rings(drain);
    for (uint32_t i = 0; i < drain->rings.count; i++)
        drain_ring(drain, &drain->rings.at[i], has_ended);
    drain_frames(drain);
}

static void release_ring(struct drain *drain, const struct drained_ring *ring, int descriptor)
{
    enum {
        MARKS_KEPT = 4 * SPANS_IN_BLOCK,
        BLOCK_SIZE = SPANS_IN_BLOCK * sizeof(struct region_span)
    };
    uint64_t end = READ_FIELD(ring->shared, end);
    uint64_t first = larger_of(READ_FIELD(ring->shared, first),
                               ticks_since(end, ring->kind == STREAM_CALLS ? 0 : MARKS_KEPT));
    uint32_t count;
    const uint32_t *blocks = blocks_of(&drain->reader, ring, &count);
    if (!blocks || pwrite(descriptor, &first, sizeof first,
                          (const char *)&ring->shared->first - drain->reader.base) != sizeof first)
        return;
    uint64_t first_block = first / SPANS_IN_BLOCK;
    for (uint64_t i = end / SPANS_IN_BLOCK + 1 - first_block; i < count; i++)
        fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  blocks[(first_block + i) % count], BLOCK_SIZE);
}

void drain_release_rings(struct drain *drain, int descriptor)
{
    for (uint32_t i = 0; i < drain->rings.count; i++)
        release_ring(drain, &drain->rings.at[i], descriptor);
}

void drain_free(struct drain *drain)
{
    for (uint32_t i = 0; i < drain->rings.count; i++)
        index_map_free(&drain->rings.at[i].steps);
    free(drain->rings.at);
    history_free(&drain->frames);
    index_map_free(&drain->threads_by_offset);
    mapped_close(&drain->region);
}
