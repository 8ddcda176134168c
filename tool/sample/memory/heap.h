/* What one process has in use: now, at its peak, and over time. */
#ifndef LAPSE_MEMORY_HEAP_H
#define LAPSE_MEMORY_HEAP_H

#include "profile/profile.h"
#include "sample/memory/blocks.h"

/* One site's part of a heap. */
struct holding {
    uint64_t in_use;
    uint64_t at_peak; /* if it has changed since that peak; else `in_use` is */
    uint64_t peaks;   /* that the heap had had when it last changed */
    uint32_t site;
};

/* Zero is an empty one. */
struct heap {
    ARRAY_OF(struct blocks) pools; /* malloc's blocks are one of them */
    struct index_map pools_by_bits;
    ARRAY_OF(struct holding) holdings;
    struct index_map holdings_by_site;
    uint64_t in_use, peak, peaks;
    ARRAY_OF(struct counter_change) track; /* its ticks are those of os_now_ns */
    uint64_t track_start_ns;
    unsigned track_shift; /* each change covers 2 to that power, in nanoseconds */
};

/* These return false without memory. A block that was never added is not removed. */
bool heap_add(struct heap *heap, struct block block, uint64_t time_ns);
bool heap_remove(struct heap *heap, uint64_t address, uint64_t time_ns, struct block *removed);
/* Removes every block of the pool that this address is in. */
bool heap_remove_pool(struct heap *heap, uint64_t address, uint64_t time_ns);
/* For exec. */
bool heap_empty(struct heap *heap, uint64_t time_ns);
void heap_free(struct heap *heap);

static inline uint64_t holding_at_peak(const struct heap *heap, const struct holding *holding)
{
    return holding->peaks == heap->peaks ? holding->at_peak : holding->in_use;
}

#endif
