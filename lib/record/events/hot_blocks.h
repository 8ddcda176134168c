/* What probes add to the hot path: entering a block of generated code ends the one before it. */
#ifndef LAPSE_RECORD_EVENTS_HOT_BLOCKS_H
#define LAPSE_RECORD_EVENTS_HOT_BLOCKS_H

#include "record/hot_path.h"

/* Lies between hot_start and hot_finish. `block` is NULL for an exit. */
static ALWAYS_INLINE bool hot_switch_block(struct recorder *recorder, const struct name *block,
                                           uintptr_t stack_pointer)
{
    struct region_open_zone *zone = innermost_zone(recorder);
    uint32_t flags = open_flags(zone);
    struct zone_handle handle = {stack_pointer, OPEN_BLOCK};
    if (recorder->hot_clock == HOT_CLOCK_OFF)
        return !(flags & OPEN_BLOCK);
    if (!(flags & OPEN_BLOCK)) {
        bool may_be_in_block = (flags & OPEN_BEGUN) && (open_flags(zone - 1) & OPEN_BLOCK);
        return block && !may_be_in_block && zone->address >= stack_pointer &&
               hot_open(recorder, zone, block->key, handle);
    }
    uint64_t now;
    if (flags != OPEN_BLOCK || (recorder->keeps_calls && recorder->hot_clock != HOT_CLOCK_TICK) ||
        !hot_move_time(recorder, zone, &now))
        return false;
    pop_zone(recorder, zone);
    if (!block)
        return true;
    uint32_t step = find_step(recorder, step_of_zone(recorder, zone - 1)->node, block->key);
    if (step == 0 || prepare_zone(zone, step, step_at(recorder, step), handle) != 0)
        return false;
    push_zone(recorder, zone, step_at(recorder, step), 1, now);
    return true;
}

#endif
