/*
 * Functions as zones, from a compiler's hooks. A call is known by its slot, the place of its return
 * address on the stack. That shows which calls are over although their return never came.
 */
#ifndef LAPSE_RECORD_EVENTS_FUNCTIONS_H
#define LAPSE_RECORD_EVENTS_FUNCTIONS_H

#include "record/names/modules.h"
#include "record/state/open_zones.h"

/*
 * The general path. `first_tick` is the watched word when the hook began, or 0 if it has not
 * looked. With the `tick` clock, the time since then is lapse's own.
 *
 * `code` is a byte of the function, soon after its start, and `offset` the same in its module.
 */
INTERNAL void function_enter(const struct module *module, uint32_t offset, uintptr_t code,
                             uintptr_t slot, uint64_t first_tick);
INTERNAL void function_leave(uintptr_t slot, uint64_t first_tick);
/* See function_note_jump. */
INTERNAL void function_jump(uintptr_t slot, uintptr_t caller, uint64_t first_tick);
/*
 * The thread goes on in the function that made a call at `slot`, so all calls inside that function
 * are over, however they were left: by a tail call's target, by longjmp or by an exception.
 */
INTERNAL void function_land(uintptr_t slot, uint64_t first_tick);
/* The thread is about to go on in another stack. */
INTERNAL void function_switch_stacks(uintptr_t slot);
/* A hook has done its work, and finds a tick that the thread has not acted on. */
INTERNAL void function_finish_hook(uintptr_t slot, uint64_t first_tick);

/*
 * For a tail call: the function stays open around its target, and ends with it. `caller` is the
 * true return address. Unless the target is known to have hooks, a stub's has taken its place.
 */
static ALWAYS_INLINE void function_note_jump(struct recorder *recorder,
                                             struct region_open_zone *call, uintptr_t caller)
{
    add_open_flags(call, OPEN_HAS_JUMPED);
    recorder->tail_call.caller = caller;
    recorder->tail_call.return_address = *(const uintptr_t *)(uintptr_t)call->address;
}

/*
 * Whether the chain that ends in `last` goes on with the function that is entered, which then needs
 * no stub. Otherwise the chain is over, and the slot in use anew.
 */
static ALWAYS_INLINE bool function_follows_jump(struct recorder *recorder,
                                                const struct region_open_zone *last, uintptr_t slot)
{
    if (!last || !(open_flags(last) & OPEN_HAS_JUMPED) ||
        recorder->tail_call.return_address != *(const uintptr_t *)slot)
        return false;
    *(uintptr_t *)slot = recorder->tail_call.return_address = recorder->tail_call.caller;
    return true;
}

/* Such a call gives way to the next, so that endless tail calls need no endless stack. */
static ALWAYS_INLINE bool function_gives_way(const struct region_open_zone *zone)
{
    return (open_flags(zone) & (OPEN_JUMPED_TO | OPEN_REENTRY)) == (OPEN_JUMPED_TO | OPEN_REENTRY);
}

#endif
