/*
 * A frame as bytes: its duration, its entries, and an end. Numbers take 7 bits a byte, lowest
 * first. An entry begins with its kind and the distance of its record from the entry's before it.
 */
#ifndef LAPSE_REGION_FRAME_CODEC_H
#define LAPSE_REGION_FRAME_CODEC_H

#include "region/layout.h"

#include <string.h>

/* Steps and counters are aligned to this, so that most distances fit in one byte. */
enum { FRAME_RECORD_ALIGNMENT = 64, FRAME_ENTRY_MAX_SIZE = 40 };

enum frame_entry_kind { ENTRY_END, ENTRY_STEP, ENTRY_STEADY_COUNTER, ENTRY_COUNTER };

struct counter_values {
    double last, min, max;
};

struct frame_entry {
    uint32_t record; /* the offset of a step or a counter */
    bool is_counter;
    uint64_t calls;
    uint64_t self_ticks;
    struct counter_values values;
};

static ALWAYS_INLINE uint8_t *encode_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* `previous` is the last entry's record, and 0 before a frame's first. */
static ALWAYS_INLINE uint8_t *encode_entry_head(uint8_t *out, uint32_t *previous, uint32_t record,
                                                enum frame_entry_kind kind)
{
    uint64_t distance = record < *previous
                            ? (uint64_t)(*previous - record) / FRAME_RECORD_ALIGNMENT * 2 + 1
                            : (uint64_t)(record - *previous) / FRAME_RECORD_ALIGNMENT * 2;
    *previous = record;
    return encode_number(out, distance << 2 | kind);
}

static ALWAYS_INLINE uint8_t *encode_step(uint8_t *out, uint32_t *previous, uint32_t step,
                                          uint64_t calls, uint64_t self_ticks)
{
    /* Most steps are taken once in a frame, which one bit says. */
    out = encode_number(encode_entry_head(out, previous, step, ENTRY_STEP),
                        self_ticks << 1 | (calls == 1));
    return calls == 1 ? out : encode_number(out, calls);
}

static inline uint8_t *encode_counter(uint8_t *out, uint32_t *previous, uint32_t counter,
                                      struct counter_values values)
{
    bool is_steady = values.min == values.last && values.max == values.last;
    size_t size = is_steady ? sizeof values.last : sizeof values;
    out =
        encode_entry_head(out, previous, counter, is_steady ? ENTRY_STEADY_COUNTER : ENTRY_COUNTER);
    memcpy(out, &values, size);
    return out + size;
}

/* The end of a frame also holds the pause before it, which is usually 0. */
static ALWAYS_INLINE uint8_t *encode_frame_end(uint8_t *out, uint64_t pause_ticks)
{
    return encode_number(out, pause_ticks << 2 | ENTRY_END);
}

/* `at` becomes NULL if the bytes end too soon. */
struct frame_decoder {
    const uint8_t *at;
    const uint8_t *end;
    uint32_t previous;
};

static ALWAYS_INLINE uint64_t decode_number(struct frame_decoder *decoder)
{
    uint64_t number = 0;
    for (unsigned shift = 0; decoder->at && decoder->at < decoder->end && shift < 64; shift += 7) {
        uint8_t byte = *decoder->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    decoder->at = NULL;
    return 0;
}

/* Returns false at the frame's end, and `self_ticks` is then the pause before it. */
static ALWAYS_INLINE bool decode_entry(struct frame_decoder *decoder, struct frame_entry *entry)
{
    uint64_t head = decode_number(decoder);
    uint32_t kind = head & 3;
    uint32_t distance = (uint32_t)(head >> 3) * FRAME_RECORD_ALIGNMENT;
    entry->record = decoder->previous += head & 4 ? 0 - distance : distance;
    entry->is_counter = kind != ENTRY_STEP;
    if (kind == ENTRY_STEP) {
        uint64_t number = decode_number(decoder);
        entry->self_ticks = number >> 1;
        entry->calls = number & 1 ? 1 : decode_number(decoder);
    } else if (kind == ENTRY_END) {
        entry->self_ticks = head >> 2;
    } else {
        size_t size = kind == ENTRY_COUNTER ? sizeof entry->values : sizeof entry->values.last;
        bool fits = (size_t)(decoder->end - decoder->at) >= size;
        if (fits)
            memcpy(&entry->values, decoder->at, size);
        if (fits && kind == ENTRY_STEADY_COUNTER)
            entry->values.min = entry->values.max = entry->values.last;
        decoder->at = fits ? decoder->at + size : NULL;
    }
    return kind != ENTRY_END && decoder->at;
}

static inline double double_of_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
