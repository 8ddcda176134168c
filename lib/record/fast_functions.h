/*
 * The hot path for functions: known steps, with the `counter` or `tick` clock, tail calls included.
 * It calls nothing and needs no vector register. Where it gives up, the general path can go on.
 */
#ifndef LAPSE_RECORD_FAST_FUNCTIONS_H
#define LAPSE_RECORD_FAST_FUNCTIONS_H

#include "record/fast.h"
#include "record/functions.h"

static ALWAYS_INLINE bool fast_close_calls(struct claim *claim, uint64_t pace,
                                           const struct region_open_zone *outermost, uint64_t now)
{
    struct stack_top *top = &claim->top;
    for (const struct region_open_zone *zone = zone_at_top(*top); zone >= outermost; zone--) {
        if ((open_flags(zone) & ~(OPEN_REENTRY | OPEN_JUMPED_TO | OPEN_HAS_JUMPED)) !=
            (OPEN_FUNCTION | (pace == PACE_TICK ? OPEN_UNSTAMPED : 0)))
            return false;
        struct region_tally *tally = REGION_AT(
            region_tally, top->base, REGION_AT(region_step, top->base, open_step(zone))->tally);
        if (pace != PACE_TICK && !fast_count_call(*claim, pace, tally, now - zone->start_ticks)) {
            claim->recorder->return_ticks = now;
            return false;
        }
        if (open_flags(zone) & OPEN_REENTRY)
            tally->reentries--;
        stack_publish_pop(*top);
        top->offset -= (uint32_t)sizeof *zone;
    }
    return true;
}

static ALWAYS_INLINE bool fast_open_call(struct claim claim, uint64_t pace, uint32_t key,
                                         uintptr_t slot)
{
    struct recorder *recorder = claim.recorder;
    struct zone_handle handle = {slot, OPEN_FUNCTION | (pace == PACE_TICK ? OPEN_UNSTAMPED : 0)};
    uint64_t now;
    if (!fast_settle(claim, pace, &now))
        return false;
    if (zone_at_top(claim.top)->address <= slot) {
        struct call_chain chain = function_chain_at(zone_at_top(claim.top), slot);
        bool was_jumped_to = function_follows_jump(recorder, chain, slot);
        /* If only part of the chain can be closed here, the rest must not look ready to go on. */
        recorder->jump_return = was_jumped_to ? recorder->jump_return : 0;
        if (!chain.first ||
            !fast_close_calls(&claim, pace, was_jumped_to ? chain.last + 1 : chain.first, now))
            return false;
        handle.flags |= was_jumped_to ? OPEN_JUMPED_TO : 0;
    }
    const struct region_open_zone *caller = zone_at_top(claim.top);
    const struct region_step *from = step_at(recorder, open_step(caller));
    uint32_t offset = steps_find_in(recorder, claim.top.base, from->node, key);
    if (offset == 0 || claim.top.offset == recorder->stack_last)
        return false;
    struct region_step *step = step_at(recorder, offset);
    struct region_tally *tally = tally_of(recorder, step);
    bool replaces = (handle.flags & OPEN_JUMPED_TO) && function_gives_way(caller);
    if (step->flags != 0 &&
        ((step->flags & STEP_ECHO) ||
         tally->reentries - (replaces && from->tally == step->tally) >= tally->max_reentries))
        return false;
    if (replaces && !fast_close_calls(&claim, pace, caller, now))
        return false;
    if (step->flags != 0) {
        tally->reentries++;
        handle.flags |= OPEN_REENTRY;
    }
    store_relaxed(&step->calls, step->calls + 1);
    stack_publish_push(claim.top, offset, handle, now);
    return true;
}

static ALWAYS_INLINE bool fast_close_call(struct claim claim, uint64_t pace, uintptr_t slot)
{
    struct call_chain chain = function_chain_at(zone_at_top(claim.top), slot);
    uint64_t now;
    if (!chain.first)
        return !chain.has_deeper_calls && claim.recorder->misses_calls;
    return pace != PACE_OFF && fast_settle(claim, pace, &now) &&
           fast_close_calls(&claim, pace, chain.first, now);
}

static ALWAYS_INLINE bool try_enter_function(struct recorder *recorder, uint32_t key,
                                             uintptr_t slot)
{
    uint64_t watched = watched_word(recorder);
    uint64_t pace = recorder->pass - watched;
    if (pace != PACE_TICK && pace != PACE_COUNTER && pace != PACE_TIMELINE)
        return pace == PACE_OFF;
    struct claim claim = fast_claim(recorder, watched + pace, slot);
    return fast_release(claim, pace == PACE_TICK ? fast_open_call(claim, PACE_TICK, key, slot)
                                                 : fast_open_call(claim, pace, key, slot));
}

static ALWAYS_INLINE bool is_pace_of_hooks(uint64_t pace)
{
    return pace == PACE_TICK || pace == PACE_COUNTER || pace == PACE_OFF || pace == PACE_TIMELINE;
}

static ALWAYS_INLINE bool try_leave_function(struct recorder *recorder, uintptr_t slot)
{
    uint64_t watched = watched_word(recorder);
    uint64_t pace = recorder->pass - watched;
    if (!is_pace_of_hooks(pace))
        return false;
    struct claim claim = fast_claim(recorder, watched + pace, slot);
    return fast_release(claim, fast_close_call(claim, pace, slot));
}

/* Only for the usual landing, after a tail call. */
static ALWAYS_INLINE bool try_land(struct recorder *recorder, uintptr_t slot)
{
    uint64_t watched = watched_word(recorder);
    uint64_t pace = recorder->pass - watched;
    if (!is_pace_of_hooks(pace))
        return false;
    struct claim claim = fast_claim(recorder, watched + pace, slot);
    return fast_release(claim, zone_at_top(claim.top)->address == slot &&
                                   fast_close_call(claim, pace, slot));
}

/* While recording is off, only a function that was entered before has to end. */
static ALWAYS_INLINE bool try_skip_jump(struct recorder *recorder, uintptr_t slot)
{
    uint64_t watched = watched_word(recorder);
    if (!holds_for(recorder, watched, PACE_OFF))
        return false;
    struct claim claim = fast_claim(recorder, watched + PACE_OFF, slot);
    return fast_release(claim, !function_chain_at(zone_at_top(claim.top), slot).last);
}

static ALWAYS_INLINE bool try_note_jump(struct recorder *recorder, uintptr_t slot, uintptr_t caller)
{
    uint64_t watched = watched_word(recorder);
    uint64_t pace = recorder->pass - watched;
    if (!is_pace_of_hooks(pace))
        return false;
    struct claim claim = fast_claim(recorder, watched + pace, slot);
    function_note_jump(recorder, slot, caller);
    return fast_release(claim, true);
}

#endif
