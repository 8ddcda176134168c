/* The hot path for blocks of generated code: a known step, with `counter`, `tick` or `cycles`. */
#ifndef LAPSE_RECORD_FAST_BLOCKS_H
#define LAPSE_RECORD_FAST_BLOCKS_H

#include "record/fast.h"

static ALWAYS_INLINE bool fast_switch_block(struct claim claim, uint64_t pace,
                                            const struct name *block, uintptr_t stack_pointer)
{
    struct stack_top top = claim.top;
    uint32_t flags = open_flags(zone_at_top(top));
    bool ends_block = (flags & ~OPEN_UNSTAMPED) == OPEN_BLOCK;
    uint64_t now;
    if (pace == PACE_OFF)
        return !(flags & OPEN_BLOCK);
    if (!ends_block &&
        ((flags & OPEN_BLOCK) || !block || top.offset == claim.recorder->stack_last ||
         zone_at_top(top)->address < stack_pointer ||
         ((flags & OPEN_BEGUN) && (open_flags(zone_at_top(top) - 1) & OPEN_BLOCK))))
        return false;
    if (!fast_settle(claim, pace, &now))
        return false;
    if (!block) {
        stack_publish_pop(top);
        return true;
    }
    top.offset -= ends_block ? (uint32_t)sizeof(struct region_open_zone) : 0;
    uint32_t offset =
        steps_find_in(claim.recorder, top.base,
                      step_at(claim.recorder, open_step(zone_at_top(top)))->node, block->key);
    struct region_step *step = step_at(claim.recorder, offset);
    if (offset == 0 || step->flags != 0)
        return false;
    store_relaxed(&step->calls, step->calls + 1);
    stack_publish_push(
        top, offset,
        (struct zone_handle){stack_pointer, OPEN_BLOCK | (pace == PACE_TICK ? OPEN_UNSTAMPED : 0)},
        now);
    return true;
}

static ALWAYS_INLINE void record_switch_block(struct name *block, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    uint64_t pace = recorder->pass - watched;
    if (pace == PACE_TICK || pace == PACE_COUNTER || pace == PACE_CYCLES || pace == PACE_OFF) {
        struct claim claim = fast_claim(recorder, watched + pace, stack_pointer);
        if (fast_release(claim, fast_switch_block(claim, pace, block, stack_pointer)))
            return;
    }
    event_switch_block(block, stack_pointer);
}

#endif
