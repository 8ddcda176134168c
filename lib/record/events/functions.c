#include "record/events/functions.h"

#include "record/events/event.h"
#include "record/hot_path.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"
#include "record/stack/timekeeper.h"

/* The open calls that share a slot: one, and those that it reached by tail calls. */
struct call_chain {
    struct region_open_zone *first; /* NULL if there is none */
    struct region_open_zone *last;
};

static struct call_chain function_chain_at(struct region_open_zone *innermost, uintptr_t slot)
{
    /* Calls that were left on another stack may look deeper or not, and be any number. */
    enum { NEAR = 16 << 20, FAR_CALLS_TO_LOOK_PAST = 256, WORTH_OF_HIGHER_CALL = 32 };
    struct call_chain chain = {NULL, NULL};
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
            patience -= zone->address > slot ? WORTH_OF_HIGHER_CALL : slot - zone->address > NEAR;
            if (patience <= 0)
                break;
        }
    }
    return chain;
}

/* What the library itself calls, such as the host's own mmap, is no call of the program's. */
static struct recorder *start_hook_event(uintptr_t slot, const struct zone_origin *origin,
                                         uint64_t first_tick)
{
    struct recorder *recorder = event_recorder();
    if (!recorder || recorder->event.in_host_call)
        return NULL;
    first_tick = first_tick ? first_tick : watched_word(recorder);
    recorder = event_start(slot, origin);
    if (recorder && recorder->anchor->clock.kind == CLOCK_KIND_TICK) {
        recorder->event.first_tick = first_tick;
        struct region_thread *thread = &recorder->thread->shared;
        store_relaxed(&thread->leaves_out, thread->leaves_out | LEAVES_OUT_HOOKS);
    }
    return recorder;
}

static uint32_t step_into_function(struct recorder *recorder, const struct module *module,
                                   uint32_t offset, uintptr_t code)
{
    struct anchor *anchor = recorder->anchor;
    uint32_t key = module->first_key + offset;
    uint32_t step =
        find_step(recorder, step_of_zone(recorder, innermost_zone(recorder))->node, key);
    if (step != 0)
        return step;
    /* Only these need a name this early, and are worth the loader's lock. */
    const char *symbol = anchor->settings.echo[0] || anchor->settings.slow_rules.count > 0
                             ? os_symbol_at(code)
                             : NULL;
    return steps_resolve(
        recorder, names_zone_of_code(anchor, module->name, offset, key, symbol ? symbol : ""));
}

static void close_calls_from(struct recorder *recorder, const struct region_open_zone *outermost)
{
    if (outermost && outermost <= innermost_zone(recorder))
        stack_close_through(recorder, outermost, timekeeper_settle(recorder));
}

static const struct region_open_zone *first_call_inside(const struct recorder *recorder,
                                                        const struct region_open_zone *zone)
{
    do
        zone++;
    while (zone <= innermost_zone(recorder) && (open_flags(zone) & OPEN_BEGUN));
    return zone;
}

static bool declares_fibers(const struct recorder *recorder)
{
    return recorder->fibers.running || recorder->fibers.own_stack.owner.generation != 0;
}

/* On one stack, a call is never made above the function that makes it. */
static bool is_on_other_stack(const struct recorder *recorder, uintptr_t slot)
{
    const struct region_open_zone *caller = innermost_zone(recorder);
    return (open_flags(caller) & OPEN_FUNCTION) && caller->address < slot &&
           !declares_fibers(recorder) && !os_on_signal_stack();
}

static void open_function(struct recorder *recorder, const struct module *module, uint32_t offset,
                          uintptr_t code, uintptr_t slot)
{
    struct call_chain chain = function_chain_at(innermost_zone(recorder), slot);
    bool was_jumped_to = function_follows_jump(recorder, chain.last, slot);
    close_calls_from(recorder, was_jumped_to ? first_call_inside(recorder, chain.last)
                               : chain.first ? chain.first
                                             : stack_find_abandoned(recorder, slot, slot));
    if (is_on_other_stack(recorder, slot))
        warn_in_open_zone(recorder, WARNING_STACK_SWITCHED);
    bool replaces =
        was_jumped_to && chain.last == innermost_zone(recorder) && function_gives_way(chain.last);
    if (!stack_reserve(recorder)) {
        warn_in_open_zone(recorder, WARNING_DROPPED_NO_MEMORY);
        recorder->unpaired.misses_calls = true;
        return;
    }
    uint32_t step = step_into_function(recorder, module, offset, code);
    uint32_t flags = OPEN_FUNCTION | (was_jumped_to ? OPEN_JUMPED_TO : 0);
    if (replaces)
        close_calls_from(recorder, innermost_zone(recorder));
    stack_push(recorder, step, (struct zone_handle){slot, flags}, 1, timekeeper_settle(recorder));
}

NEVER_INLINE void function_enter(const struct module *module, uint32_t offset, uintptr_t code,
                                 uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = start_hook_event(
        slot, &(struct zone_origin){.module = module, .offset = offset}, first_tick);
    if (!recorder)
        return;
    if (timekeeper_is_recording(recorder))
        open_function(recorder, module, offset, code, slot);
    event_finish(recorder);
}

NEVER_INLINE void function_leave(uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = start_hook_event(slot, NULL, first_tick);
    if (!recorder)
        return;
    struct call_chain chain = function_chain_at(innermost_zone(recorder), slot);
    /* A nested function's hook sees one more word on the stack. */
    bool is_expected =
        chain.first || function_chain_at(innermost_zone(recorder), slot - sizeof slot).first;
    timekeeper_catch_up(recorder);
    if (!is_expected && !recorder->unpaired.misses_calls)
        warn_in_open_zone(recorder, WARNING_STACK_SWITCHED);
    close_calls_from(recorder, chain.first ? chain.first : stack_find_abandoned(recorder, slot, 0));
    event_finish(recorder);
}

NEVER_INLINE void function_jump(uintptr_t slot, uintptr_t caller, uint64_t first_tick)
{
    struct recorder *recorder = start_hook_event(slot, NULL, first_tick);
    if (!recorder)
        return;
    struct region_open_zone *call = function_chain_at(innermost_zone(recorder), slot).last;
    if (call)
        function_note_jump(recorder, call, caller);
    event_finish(recorder);
}

/*
 * The function that goes on is the nearest above the slot. Returns the first call inside it, or
 * NULL. That may lie higher still, if it is a handler on a signal stack.
 */
static const struct region_open_zone *first_call_left(const struct recorder *recorder,
                                                      uintptr_t slot)
{
    enum { HIGHER_CALLS_TO_LOOK_PAST = 32 };
    const struct region_open_zone *left = NULL;
    const struct region_open_zone *inner = NULL;
    uint64_t nearest = UINT64_MAX;
    int patience = HIGHER_CALLS_TO_LOOK_PAST;
    for (const struct region_open_zone *zone = innermost_zone(recorder);
         !(open_flags(zone) & OPEN_ROOT) && patience > 0; zone--) {
        if (!(open_flags(zone) & OPEN_FUNCTION))
            continue;
        if (zone->address > slot && zone->address < nearest) {
            nearest = zone->address;
            left = inner;
        }
        patience -= zone->address > slot;
        inner = zone;
    }
    if (nearest != UINT64_MAX)
        return left;
    if (!inner || inner->address == slot)
        return inner;
    /* It has no hooks, and neither have its callers. But the open calls may be on another stack. */
    return declares_fibers(recorder) || os_on_signal_stack() ? NULL : inner;
}

NEVER_INLINE void function_land(uintptr_t slot, uint64_t first_tick)
{
    /* A thread with no calls yet must not start the profile: libc calls setjmp before main. */
    const struct recorder *known = event_recorder();
    struct recorder *recorder =
        known && known->owner.generation ? start_hook_event(slot, NULL, first_tick) : NULL;
    if (!recorder)
        return;
    timekeeper_catch_up(recorder);
    close_calls_from(recorder, first_call_left(recorder, slot));
    event_finish(recorder);
}

NEVER_INLINE void function_switch_stacks(uintptr_t slot)
{
    const struct recorder *known = event_recorder();
    struct recorder *recorder =
        known && !declares_fibers(known) ? start_hook_event(slot, NULL, 0) : NULL;
    if (!recorder)
        return;
    if (timekeeper_is_recording(recorder)) {
        /* Before the warning, lest a clear that is still to be acted on erases it. */
        timekeeper_catch_up(recorder);
        warn_in_open_zone(recorder, WARNING_STACK_SWITCHED);
    }
    event_finish(recorder);
}

NEVER_INLINE void function_finish_hook(uintptr_t slot, uint64_t first_tick)
{
    struct recorder *recorder = start_hook_event(slot, NULL, first_tick);
    if (!recorder)
        return;
    timekeeper_settle(recorder);
    event_finish(recorder);
}
