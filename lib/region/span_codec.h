/*
 * Turns calls, labels and marks into the records of a ring, and back. Each record says what it is,
 * so that a reader can begin anywhere. A label's records come just before what they belong to.
 */
#ifndef LAPSE_REGION_SPAN_CODEC_H
#define LAPSE_REGION_SPAN_CODEC_H

#include "region/layout.h"

#include <string.h>

struct span {
    uint64_t start_ticks;
    uint64_t ticks;
    uint32_t step;
    uint32_t depth; /* 0 for an outermost zone */
};

/* These stand where a call has its step's offset over 64. No step lies that near the header. */
enum ring_record {
    RING_LONG_CALL, /* the ticks and the depth of the call that follows */
    RING_TEXT,      /* twelve bytes, and above them their count and whether they are the first */
    RING_VALUE,     /* a number, and whether it is signed; before a counter's mark, a double */
    RING_MARK,      /* a time, and a counter's offset or 0 for a message */
    RING_CALL
};

enum { RING_KIND_SHIFT = SPAN_DEPTH_BITS + SPAN_TICK_BITS, RING_TEXT_BYTES = 12 };
#define RING_FIRST_TEXT (UINT64_C(1) << 36)

/* With its label, if it has the longest, and one that says that it is long. */
enum { MOST_RECORDS_OF_A_CALL = LABEL_TEXT_MAX / RING_TEXT_BYTES + 4 };

static ALWAYS_INLINE struct region_span record_of_kind(enum ring_record kind, uint64_t word,
                                                       uint64_t rest)
{
    return (struct region_span){word, (uint64_t)kind << RING_KIND_SHIFT | rest};
}

static ALWAYS_INLINE enum ring_record kind_of_record(struct region_span record)
{
    return (enum ring_record)smaller_of(record.rest >> RING_KIND_SHIFT, RING_CALL);
}

static ALWAYS_INLINE struct region_span span_encode_short(struct span span)
{
    return (struct region_span){span.start_ticks, (uint64_t)(span.step / 64) << RING_KIND_SHIFT |
                                                      (uint64_t)span.depth << SPAN_TICK_BITS |
                                                      span.ticks};
}

/* Returns how many records it takes: one or two. */
static inline size_t span_encode(struct span span, struct region_span *records)
{
    bool is_long = span.ticks >= SPAN_LONG_TICKS || span.depth >= SPAN_DEPTHS;
    records[0] = record_of_kind(RING_LONG_CALL, span.ticks, span.depth);
    records[is_long] = span_encode_short(
        is_long ? (struct span){span.start_ticks, SPAN_LONG_TICKS, span.step, 0} : span);
    return 1 + (size_t)is_long;
}

/* For a RING_CALL. */
static inline bool span_is_long(struct region_span record)
{
    return (record.rest & SPAN_LONG_TICKS) == SPAN_LONG_TICKS;
}

/* The same. `before` matters only if the call is long. */
static inline struct span span_decode(struct region_span before, struct region_span record)
{
    bool is_long = span_is_long(record);
    return (struct span){
        record.start_ticks, is_long ? before.start_ticks : record.rest & SPAN_LONG_TICKS,
        (uint32_t)(record.rest >> RING_KIND_SHIFT) * 64,
        (uint32_t)(is_long ? before.rest : record.rest >> SPAN_TICK_BITS & (SPAN_DEPTHS - 1))};
}

/* The record for a label's text from byte `at` on. */
static ALWAYS_INLINE struct region_span label_encode_text(const struct region_label *label,
                                                          uint32_t at)
{
    uint64_t word;
    uint32_t more;
    memcpy(&word, (const char *)label->text + at, sizeof word);
    memcpy(&more, (const char *)label->text + at + sizeof word, sizeof more);
    uint64_t count = smaller_of(label->length - at, RING_TEXT_BYTES);
    return record_of_kind(RING_TEXT, word, (at == 0 ? RING_FIRST_TEXT : 0) | count << 32 | more);
}

/* `flags` are those of OPEN_LABEL. Even an empty text has a record. */
static ALWAYS_INLINE uint32_t label_count_records(const struct region_label *label, uint32_t flags)
{
    uint32_t of_text = flags & OPEN_HAS_TEXT
                           ? 1 + (uint32_t)(larger_of(label->length, 1) - 1) / RING_TEXT_BYTES
                           : 0;
    return of_text + ((flags & OPEN_HAS_VALUE) != 0);
}

/* Those of its text come first. */
static ALWAYS_INLINE struct region_span label_encode_record(const struct region_label *label,
                                                            uint32_t flags, uint32_t index)
{
    uint32_t at = index * RING_TEXT_BYTES;
    return (flags & OPEN_HAS_TEXT) && (at == 0 || at < label->length)
               ? label_encode_text(label, at)
               : record_of_kind(RING_VALUE, label->value, (flags & OPEN_VALUE_IS_SIGNED) != 0);
}

/* Returns how many records it takes. */
static inline size_t label_encode(const struct region_label *label, uint32_t flags,
                                  struct region_span *records)
{
    uint32_t count = label_count_records(label, flags);
    for (uint32_t i = 0; i < count; i++)
        records[i] = label_encode_record(label, flags, i);
    return count;
}

static inline uint64_t live_ring_capacity(const struct region_timeline *ring)
{
    return (uint64_t)load_acquire(&ring->block_count) * SPANS_IN_BLOCK;
}

/* The oldest record that is still whole. The writer may be one record past the end. */
static inline uint64_t live_ring_oldest(const struct region_timeline *ring)
{
    uint64_t reach = load_acquire(&ring->end) + 1;
    return reach - smaller_of(reach, live_ring_capacity(ring));
}

/* Reads a ring's records in order. Zero is how it begins, and how it goes on after a gap. */
struct record_decoder {
    struct region_span before;
    bool has_long_call;
    bool is_used; /* the label belongs to what was returned last */
    uint32_t label_flags;
    struct region_label label;
};

/*
 * Returns RING_CALL or RING_MARK if `record` completes one, and the decoder then holds its
 * label. For a mark, `span` has only the time, and the counter in the place of the step.
 */
static inline enum ring_record record_decode(struct record_decoder *decoder,
                                             struct region_span record, struct span *span)
{
    enum ring_record kind = kind_of_record(record);
    struct region_label *label = &decoder->label;
    bool has_long_call = decoder->has_long_call;
    decoder->label_flags = decoder->is_used ? 0 : decoder->label_flags;
    decoder->is_used = kind >= RING_MARK;
    decoder->has_long_call = kind == RING_LONG_CALL;
    if (kind == RING_CALL) {
        *span = span_decode(decoder->before, record);
        return span_is_long(record) && !has_long_call ? RING_LONG_CALL : kind;
    }
    if (kind == RING_TEXT && (record.rest & RING_FIRST_TEXT)) {
        decoder->label_flags = OPEN_HAS_TEXT;
        label->length = 0;
    }
    if (kind == RING_TEXT && (decoder->label_flags & OPEN_HAS_TEXT)) {
        uint64_t count = smaller_of(smaller_of(record.rest >> 32 & 15, RING_TEXT_BYTES),
                                    LABEL_TEXT_MAX - label->length);
        memcpy((char *)label->text + label->length, &record, (size_t)count);
        label->length += count;
    } else if (kind == RING_VALUE) {
        decoder->label_flags |= OPEN_HAS_VALUE | (record.rest & 1 ? OPEN_VALUE_IS_SIGNED : 0);
        label->value = record.start_ticks;
    } else if (kind == RING_MARK) {
        *span = (struct span){record.start_ticks, 0, (uint32_t)record.rest, 0};
    }
    decoder->before = record;
    return kind;
}

#endif
