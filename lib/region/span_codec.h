/* Turns calls into the records of a timeline, and back. */
#ifndef LAPSE_REGION_SPAN_CODEC_H
#define LAPSE_REGION_SPAN_CODEC_H

#include "region/layout.h"

struct span {
    uint64_t start_ticks;
    uint64_t ticks;
    uint32_t step;
    uint32_t depth; /* 0 for an outermost zone */
};

static ALWAYS_INLINE struct region_span span_encode_short(struct span span)
{
    return (struct region_span){span.start_ticks,
                                (uint64_t)(span.step / 64) << (SPAN_DEPTH_BITS + SPAN_TICK_BITS) |
                                    (uint64_t)span.depth << SPAN_TICK_BITS | span.ticks};
}

/* Returns how many records it takes: one or two. */
static inline size_t span_encode(struct span span, struct region_span *records)
{
    bool is_long = span.ticks >= SPAN_LONG_TICKS || span.depth >= SPAN_DEPTHS;
    records[0] = (struct region_span){span.ticks, span.depth};
    records[is_long] = span_encode_short(
        is_long ? (struct span){span.start_ticks, SPAN_LONG_TICKS, span.step, 0} : span);
    return 1 + (size_t)is_long;
}

static inline bool span_is_long(struct region_span record)
{
    return (record.rest & SPAN_LONG_TICKS) == SPAN_LONG_TICKS;
}

/* The step is 0 if the record only belongs to the next one. */
static inline struct span span_decode(struct region_span before, struct region_span record)
{
    bool is_long = span_is_long(record);
    return (struct span){
        record.start_ticks, is_long ? before.start_ticks : record.rest & SPAN_LONG_TICKS,
        (uint32_t)(record.rest >> (SPAN_DEPTH_BITS + SPAN_TICK_BITS)) * 64,
        (uint32_t)(is_long ? before.rest : record.rest >> SPAN_TICK_BITS & (SPAN_DEPTHS - 1))};
}

#endif
