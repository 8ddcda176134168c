/* Storage for spans, in blocks that are taken as they are needed. Only its thread writes. */
#ifndef LAPSE_RECORD_TIMELINE_RING_H
#define LAPSE_RECORD_TIMELINE_RING_H

#include "record/state/recorder.h"
#include "region/span_codec.h"

enum { RING_BLOCK_SIZE = SPANS_IN_BLOCK * sizeof(struct region_span) };

struct ring {
    struct region_timeline shared;
    uint32_t most_blocks;
    /* of a slow call */
    uint32_t rule;
    struct ring *next;
    uint64_t ticks;
};

/* Returns NULL without room. It has one block, and takes up to `size` bytes of them. */
INTERNAL struct ring *ring_create(struct recorder *recorder, enum section_kind kind, uint32_t size);
INTERNAL void ring_append(struct recorder *recorder, struct ring *ring,
                          const struct region_span *records, size_t count);
/* It may be NULL. */
INTERNAL void ring_clear(const struct recorder *recorder, struct ring *ring);
INTERNAL bool ring_add_block(struct recorder *recorder, struct ring *ring, enum room room);

static inline struct region_span *ring_span(const struct recorder *recorder,
                                            const struct ring *ring, uint64_t index)
{
    const uint32_t *blocks = (const uint32_t *)(recorder->base + ring->shared.blocks);
    return REGION_AT(region_span, recorder->base,
                     blocks[index / SPANS_IN_BLOCK % ring->shared.block_count]) +
           index % SPANS_IN_BLOCK;
}

static inline uint64_t ring_capacity(const struct ring *ring)
{
    return (uint64_t)ring->shared.block_count * SPANS_IN_BLOCK;
}

#endif
