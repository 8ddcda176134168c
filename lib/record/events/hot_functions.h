/* What hooks add to the hot path: a call is known by its slot, and may be a tail call. */
#ifndef LAPSE_RECORD_EVENTS_HOT_FUNCTIONS_H
#define LAPSE_RECORD_EVENTS_HOT_FUNCTIONS_H

#include "record/events/functions.h"
#include "record/hot_path.h"

/* These all lie between hot_start and hot_finish. Where one fails, the general path can go on. */

static ALWAYS_INLINE bool is_plain_call(uint32_t flags)
{
    return (flags & ~(OPEN_REENTRY | OPEN_JUMPED_TO | OPEN_HAS_JUMPED)) == OPEN_FUNCTION;
}

static ALWAYS_INLINE bool hot_enter_function(struct recorder *recorder, uint32_t key,
                                             uintptr_t slot)
{
    struct region_open_zone *caller = innermost_zone(recorder);
    if (LIKELY(caller->address > slot))
        return hot_open(recorder, caller, key, (struct zone_handle){slot, OPEN_FUNCTION});
    return caller->address == slot && !function_gives_way(caller) &&
           function_follows_jump(recorder, caller, slot) &&
           hot_open(recorder, caller, key,
                    (struct zone_handle){slot, OPEN_FUNCTION | OPEN_JUMPED_TO});
}

/* Closes the innermost call, and those that reached it by tail calls. */
static ALWAYS_INLINE bool hot_leave_function(struct recorder *recorder, uintptr_t slot)
{
    for (const struct region_open_zone *call = innermost_zone(recorder);; call--) {
        if (UNLIKELY(call->address != slot) || UNLIKELY(!is_plain_call(open_flags(call))) ||
            UNLIKELY(!hot_close(recorder, call)))
            return false;
        if (LIKELY(!(open_flags(call) & OPEN_JUMPED_TO)))
            return true;
    }
}

static ALWAYS_INLINE bool hot_note_jump(struct recorder *recorder, uintptr_t slot, uintptr_t caller)
{
    struct region_open_zone *call = innermost_zone(recorder);
    if (call->address != slot)
        return false;
    function_note_jump(recorder, call, caller);
    return true;
}

/* A tail call in a loop of them, where the caller gives way. */
static ALWAYS_INLINE bool hot_replace_function(struct recorder *recorder, uint32_t key,
                                               uintptr_t slot)
{
    struct region_open_zone *caller = innermost_zone(recorder);
    uint32_t offset = hot_find_step(recorder, caller, key);
    struct region_step *step = step_at(recorder, offset);
    struct zone_handle handle = {slot, OPEN_FUNCTION | OPEN_JUMPED_TO};
    if (caller->address != slot || !function_gives_way(caller) ||
        !is_plain_call(open_flags(caller)) || offset == 0 ||
        !function_follows_jump(recorder, caller, slot) ||
        (prepare_zone(caller + 1, offset, step, handle) & ~STEP_REENTRY) ||
        !hot_close(recorder, caller))
        return false;
    if (prepare_zone(caller, offset, step, handle) & STEP_REENTRY)
        prepare_reentry(recorder, caller);
    push_zone(recorder, caller, step, 1, recorder->thread->shared.last_ticks);
    return true;
}

/* While recording is off, only a function that was entered before has to end. */
static ALWAYS_INLINE bool hot_skip_return(struct recorder *recorder, uintptr_t slot)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    while (open_flags(zone) & OPEN_BEGUN)
        zone--;
    return zone->address > slot;
}

#endif
