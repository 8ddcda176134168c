/*
 * Functions as zones, from a compiler's hooks. A call is known by its slot, the place of its return
 * address on the stack. That shows which calls are over although their return never came.
 */
#ifndef LAPSE_RECORD_FUNCTIONS_H
#define LAPSE_RECORD_FUNCTIONS_H

#include "record/modules.h"
#include "record/stack.h"

/* The most bytes from the start of a function to the end of its call to the hook. */
enum { FUNCTION_START_SIZE = 12 };

/* A jump whose target the loader has yet to look up. */
#define JUMP_TARGET_UNKNOWN ((uintptr_t)1)

/* The general path. `code` is a byte of the function, soon after its start, and `offset` the same
 * in its module. */
INTERNAL void function_enter(const struct module *module, uint32_t offset, uintptr_t code,
                             uintptr_t slot);
INTERNAL void function_leave(uintptr_t slot);
INTERNAL void function_jump(uintptr_t code, uintptr_t slot, uintptr_t target);

/* The open calls that share a slot: one, and those that it reached by tail calls. */
struct call_chain {
    struct region_open_zone *first; /* NULL if there is none */
    struct region_open_zone *last;
    bool has_deeper_calls; /* or calls on another stack */
};

static ALWAYS_INLINE struct call_chain function_chain_at(struct region_open_zone *innermost,
                                                         uintptr_t slot)
{
    /* Calls that were left on another stack may look deeper or not, and be any number. */
    enum { NEAR = 16 << 20, FAR_CALLS_TO_LOOK_PAST = 256, WORTH_OF_HIGHER_CALL = 32 };
    struct call_chain chain = {NULL, NULL, false};
    int patience = FAR_CALLS_TO_LOOK_PAST;
    for (struct region_open_zone *zone = innermost; !(open_flags(zone) & OPEN_ROOT); zone--) {
        if (!(open_flags(zone) & OPEN_FUNCTION))
            continue;
        if (zone->address == slot) {
            chain.last = chain.last ? chain.last : zone;
            chain.first = zone;
            if (!(open_flags(zone) & OPEN_JUMPED_TO))
                break;
        } else {
            chain.has_deeper_calls |= zone->address < slot;
            patience -= zone->address > slot ? WORTH_OF_HIGHER_CALL : slot - zone->address > NEAR;
            if (patience <= 0)
                break;
        }
    }
    return chain;
}

/* Whether the chain goes on with this function. Otherwise it is over, and the slot in use anew. */
static ALWAYS_INLINE bool function_was_jumped_to(const struct recorder *recorder,
                                                 struct call_chain chain, uint32_t key,
                                                 uintptr_t code, uintptr_t slot)
{
    if (!chain.last || !(open_flags(chain.last) & OPEN_HAS_JUMPED) ||
        recorder->jump_return != *(const uintptr_t *)slot)
        return false;
    if (recorder->jump_target == JUMP_TARGET_UNKNOWN)
        return (uint32_t)step_at(recorder, open_step(chain.first))->identity != key;
    return code - recorder->jump_target <= FUNCTION_START_SIZE;
}

/* For a tail call at `code`: the function stays open around the one at `target`, and ends with it.
 */
static ALWAYS_INLINE void function_note_jump(struct recorder *recorder, uintptr_t code,
                                             uintptr_t slot, uintptr_t target)
{
    enum { LONGEST_THUNK = 48 };
    struct region_open_zone *call = function_chain_at(innermost_zone(recorder), slot).last;
    if (!call)
        return;
    /* A C++ thunk jumps without an entry. If the call did not jump to it, the call is over. */
    bool is_over =
        (open_flags(call) & OPEN_HAS_JUMPED) && code - recorder->jump_target > LONGEST_THUNK;
    set_open_zone(call, open_step(call), open_flags(call) | OPEN_HAS_JUMPED);
    recorder->jump_target = target;
    recorder->jump_return = is_over ? 0 : *(const uintptr_t *)slot;
}

/*
 * The innermost call may have jumped to a library. A deeper call is then that library's callback,
 * unless it comes from this module, with arguments on the stack. Returns the calls that are over.
 */
static ALWAYS_INLINE struct region_open_zone *
function_left_by_jump(const struct recorder *recorder, const struct module *module, uintptr_t slot)
{
    struct region_open_zone *call = innermost_zone(recorder);
    return (open_flags(call) & OPEN_HAS_JUMPED) && call->address > slot &&
                   *(const uintptr_t *)slot - module->base < module->size &&
                   recorder->jump_target - module->base >= module->size
               ? function_chain_at(call, (uintptr_t)call->address).first
               : NULL;
}

/* Such a call gives way to the next, so that endless tail calls need no endless stack. */
static ALWAYS_INLINE bool function_gives_way(const struct region_open_zone *zone)
{
    return (open_flags(zone) & (OPEN_JUMPED_TO | OPEN_REENTRY)) == (OPEN_JUMPED_TO | OPEN_REENTRY);
}

#endif
