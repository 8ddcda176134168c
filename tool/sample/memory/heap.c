#include "sample/memory/heap.h"

#include "count/memory/log.h"

enum { MOST_CHANGES = 1024, FINEST_SHIFT = 14 };

static uint64_t stretch_of(const struct heap *heap, uint64_t time_ns)
{
    return (time_ns - heap->track_start_ns) >> (FINEST_SHIFT + heap->track_shift);
}

static void join(struct counter_change *into, struct counter_change later)
{
    into->ticks = later.ticks;
    into->values.last = later.values.last;
    into->values.min = later.values.min < into->values.min ? later.values.min : into->values.min;
    into->values.max = later.values.max > into->values.max ? later.values.max : into->values.max;
}

static void coarsen_track(struct heap *heap)
{
    struct counter_change *changes = heap->track.at;
    uint32_t last = 0;
    heap->track_shift++;
    for (uint32_t i = 1; i < heap->track.count; i++) {
        if (stretch_of(heap, changes[i].ticks) == stretch_of(heap, changes[last].ticks))
            join(&changes[last], changes[i]);
        else
            changes[++last] = changes[i];
    }
    heap->track.count = last + 1;
}

static bool extend_track(struct heap *heap, uint64_t time_ns)
{
    double bytes = (double)heap->in_use;
    struct counter_change change = {.ticks = time_ns, .values = {bytes, bytes, bytes}};
    while (heap->track.count == MOST_CHANGES)
        coarsen_track(heap);
    if (heap->track.count == 0) {
        heap->track_start_ns = time_ns;
        return ARRAY_APPEND(heap->track, change);
    }
    struct counter_change *last = &heap->track.at[heap->track.count - 1];
    change.ticks = larger_of(time_ns, last->ticks);
    if (stretch_of(heap, change.ticks) != stretch_of(heap, last->ticks))
        return ARRAY_APPEND(heap->track, change);
    join(last, change);
    return true;
}

/* A new peak touches no holding. Each notes its part in the last one just before it changes. */
static void note_peak(const struct heap *heap, struct holding *holding)
{
    holding->at_peak = holding_at_peak(heap, holding);
    holding->peaks = heap->peaks;
}

static bool change(struct heap *heap, uint32_t site, uint64_t more, uint64_t time_ns)
{
    uint32_t *index = index_map_slot(&heap->holdings_by_site, site);
    if (!ARRAY_APPEND_IF_NEW(heap->holdings, index, (struct holding){.site = site}))
        return false;
    note_peak(heap, &heap->holdings.at[*index]);
    heap->holdings.at[*index].in_use += more;
    heap->in_use += more;
    heap->peaks += heap->in_use > heap->peak;
    heap->peak = larger_of(heap->peak, heap->in_use);
    return extend_track(heap, time_ns);
}

/* Returns NULL without memory. */
static struct blocks *pool_of(struct heap *heap, uint64_t address)
{
    uint32_t *index = index_map_slot(&heap->pools_by_bits, (address >> POOL_SHIFT) + 1);
    return ARRAY_APPEND_IF_NEW(heap->pools, index, (struct blocks){0}) ? &heap->pools.at[*index]
                                                                       : NULL;
}

static void forget_blocks(struct blocks *pool)
{
    free(pool->places);
    *pool = (struct blocks){0};
}

bool heap_remove(struct heap *heap, uint64_t address, uint64_t time_ns, struct block *removed)
{
    struct blocks *pool = pool_of(heap, address);
    if (!pool)
        return false;
    *removed = blocks_remove(pool, address);
    return removed->address == 0 || change(heap, removed->site, -removed->bytes, time_ns);
}

/* An older one at that address was freed by a function that is not wrapped, or with its pool. */
bool heap_add(struct heap *heap, struct block block, uint64_t time_ns)
{
    return block.address == 0 || (heap_remove(heap, block.address, time_ns, &(struct block){0}) &&
                                  blocks_add(pool_of(heap, block.address), block) &&
                                  change(heap, block.site, block.bytes, time_ns));
}

bool heap_remove_pool(struct heap *heap, uint64_t address, uint64_t time_ns)
{
    struct blocks *pool = pool_of(heap, address);
    if (!pool)
        return false;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < pool->size; i++)
        if (pool->places[i].address != 0)
            has_memory = change(heap, pool->places[i].site, -pool->places[i].bytes, time_ns);
    forget_blocks(pool);
    return has_memory;
}

bool heap_empty(struct heap *heap, uint64_t time_ns)
{
    for (uint32_t i = 0; i < heap->pools.count; i++)
        forget_blocks(&heap->pools.at[i]);
    for (uint32_t i = 0; i < heap->holdings.count; i++) {
        note_peak(heap, &heap->holdings.at[i]);
        heap->holdings.at[i].in_use = 0;
    }
    heap->in_use = 0;
    return extend_track(heap, time_ns);
}

void heap_free(struct heap *heap)
{
    for (uint32_t i = 0; i < heap->pools.count; i++)
        forget_blocks(&heap->pools.at[i]);
    free(heap->pools.at);
    index_map_free(&heap->pools_by_bits);
    free(heap->holdings.at);
    free(heap->track.at);
    index_map_free(&heap->holdings_by_site);
    *heap = (struct heap){0};
}
