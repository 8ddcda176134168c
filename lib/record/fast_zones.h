/* Hand-placed zones: tries the steps of fast.h, the cheapest first, and then the general path. */
#ifndef LAPSE_RECORD_FAST_ZONES_H
#define LAPSE_RECORD_FAST_ZONES_H

#include "record/fast.h"

/* `cycles` is tried last and out of line, so that it costs the other clocks nothing. */
static NEVER_INLINE bool open_by_cycles(uint32_t key, struct zone_handle handle,
                                        uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    return holds_for(recorder, watched, PACE_CYCLES) &&
           fast_open(fast_claim(recorder, watched + PACE_CYCLES, stack_pointer), PACE_CYCLES, key,
                     handle, stack_pointer);
}

static NEVER_INLINE bool close_by_cycles(struct zone_handle handle, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    return holds_for(recorder, watched, PACE_CYCLES) &&
           fast_close(fast_claim(recorder, watched + PACE_CYCLES, stack_pointer), PACE_CYCLES,
                      handle, stack_pointer);
}

static NEVER_INLINE int enter_other_scope(lapse_site *site, uintptr_t scope,
                                          uintptr_t stack_pointer)
{
    if (open_by_cycles(load_relaxed(&site->key), scope_handle(scope), stack_pointer))
        return 1;
    return event_scope_enter(site, scope, stack_pointer);
}

static NEVER_INLINE void leave_other_scope(uintptr_t scope, uintptr_t stack_pointer)
{
    if (!close_by_cycles(scope_handle(scope), stack_pointer))
        event_scope_leave(scope, stack_pointer);
}

static NEVER_INLINE void begin_other_zone(lapse_site *site, uintptr_t stack_pointer)
{
    uint32_t key = site ? load_acquire(&site->key) : 0;
    if (!site || !open_by_cycles(key, begun_handle(load_acquire(&site->place)), stack_pointer))
        event_begin(site, stack_pointer);
}

static NEVER_INLINE void end_other_zone(const char *file, int line, const char *function,
                                        unsigned flags, uintptr_t stack_pointer)
{
    if (!close_by_cycles(end_handle(function), stack_pointer))
        event_end(file, line, function, flags, stack_pointer);
}

static HOT_FUNCTION int enter_any_scope(lapse_site *site, uintptr_t scope,
                                        struct recorder *recorder, uintptr_t stack_pointer)
{
    if (LIKELY(try_open(recorder, load_relaxed(&site->key), scope_handle(scope), stack_pointer)))
        return 1;
    return enter_other_scope(site, scope, stack_pointer);
}

/* The scope and the stack pointer are taken from where enter_plain_scope has put them. */
static HOT_FUNCTION int enter_scope_anew(lapse_site *site, struct recorder *recorder, uint64_t pass)
{
    uintptr_t scope = (uintptr_t)innermost_zone(recorder)[1].address;
    uintptr_t stack_pointer = (uintptr_t)~recorder->pass;
    fast_release((struct claim){.recorder = recorder, .pass = pass}, false);
    return enter_any_scope(site, scope, recorder, stack_pointer);
}

/* fast_open for a zone that is not open yet, inside one that is open once, in few registers. */
static ALWAYS_INLINE int enter_plain_scope(lapse_site *site, uintptr_t scope, struct claim claim,
                                           uint64_t pace, uintptr_t stack_pointer)
{
    struct recorder *recorder = claim.recorder;
    struct region_open_zone *outer = zone_at_top(claim.top);
    if (UNLIKELY(claim.top.offset == recorder->stack_last) ||
        !is_in_living_zone(claim, scope_handle(scope), stack_pointer)) {
        fast_release(claim, false);
        return enter_other_scope(site, scope, stack_pointer);
    }
    outer[1].address = scope;
    uint32_t offset =
        steps_find_in(recorder, claim.top.base, open_step(outer), load_relaxed(&site->key));
    struct region_step *step = REGION_AT(region_step, claim.top.base, offset);
    uint64_t now = 0;
    if (UNLIKELY(offset == 0) || UNLIKELY(step->flags != 0) || !fast_settle(claim, pace, &now))
        return enter_scope_anew(site, recorder, claim.pass);
    store_relaxed(&step->calls, step->calls + 1);
    if (pace != PACE_TICK)
        store_relaxed(&outer[1].start_ticks, now);
    set_open_zone(&outer[1], offset, pace == PACE_TICK ? OPEN_UNSTAMPED : 0);
    struct region_thread *thread = &load_relaxed(&recorder->thread)->shared;
    store_release(&thread->top, load_relaxed(&thread->top) + (uint32_t)sizeof *outer);
    return fast_release(claim, true);
}

static HOT_FUNCTION int enter_scope_by_tick(lapse_site *site, uintptr_t scope,
                                            struct recorder *recorder, uintptr_t stack_pointer,
                                            uint64_t pass)
{
    return enter_plain_scope(site, scope, fast_claim(recorder, pass, stack_pointer), PACE_TICK,
                             stack_pointer);
}

static HOT_FUNCTION int enter_scope_by_counter(lapse_site *site, uintptr_t scope,
                                               struct recorder *recorder, uintptr_t stack_pointer,
                                               uint64_t pass)
{
    return enter_plain_scope(site, scope, fast_claim(recorder, pass, stack_pointer), PACE_COUNTER,
                             stack_pointer);
}

static ALWAYS_INLINE int record_scope_enter(lapse_site *site, uintptr_t scope,
                                            uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    uint64_t pass = recorder->pass;
    if (LIKELY(pass == watched + PACE_TICK))
        return fast_repeat(fast_claim(recorder, pass, stack_pointer), &site->key,
                           scope_handle(scope), stack_pointer)
                   ? 1
                   : enter_scope_by_tick(site, scope, recorder, stack_pointer, pass);
    if (pass == watched + PACE_COUNTER || pass == watched + PACE_TIMELINE)
        return enter_scope_by_counter(site, scope, recorder, stack_pointer, pass);
    return enter_any_scope(site, scope, recorder, stack_pointer);
}

static HOT_FUNCTION void leave_any_scope(uintptr_t scope, struct recorder *recorder,
                                         uintptr_t stack_pointer)
{
    if (UNLIKELY(!try_close(recorder, scope_handle(scope), stack_pointer)))
        leave_other_scope(scope, stack_pointer);
}

static HOT_FUNCTION void leave_scope_by_counter(uintptr_t scope, struct recorder *recorder,
                                                uintptr_t stack_pointer, uint64_t pass)
{
    if (UNLIKELY(!fast_close(fast_claim(recorder, pass, stack_pointer), PACE_COUNTER,
                             scope_handle(scope), stack_pointer)))
        event_scope_leave(scope, stack_pointer);
}

static ALWAYS_INLINE void record_scope_leave(uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    if (LIKELY(try_close_in_tick(recorder, watched, scope_handle(scope), stack_pointer)))
        return;
    if (holds_for(recorder, watched, PACE_COUNTER))
        leave_scope_by_counter(scope, recorder, stack_pointer, watched + PACE_COUNTER);
    else
        leave_any_scope(scope, recorder, stack_pointer);
}

static HOT_FUNCTION void begin_any_zone(lapse_site *site, struct recorder *recorder,
                                        uintptr_t stack_pointer)
{
    uint32_t key = site ? load_acquire(&site->key) : 0;
    if (UNLIKELY(!site ||
                 !try_open(recorder, key, begun_handle(load_acquire(&site->place)), stack_pointer)))
        begin_other_zone(site, stack_pointer);
}

static ALWAYS_INLINE void record_begin(lapse_site *site, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    if (UNLIKELY(!site) || !(try_repeat(recorder, watched, &site->key,
                                        begun_handle(load_acquire(&site->place)), stack_pointer) ||
                             try_skip(recorder, watched, 1, stack_pointer)))
        begin_any_zone(site, recorder, stack_pointer);
}

static ALWAYS_INLINE void record_begin_named(lapse_site *site, const char *text, size_t length,
                                             uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    const void *place = load_acquire(&site->place);
    if (try_skip(recorder, watched_word(recorder), 1, stack_pointer))
        return;
    if (recorder->pass >= PASS_NONE || !place ||
        !try_open(recorder, names_zone_at_run_time(recorder->anchor, site, text, length)->key,
                  begun_handle(place), stack_pointer))
        event_begin_named(site, text, length, stack_pointer);
}

static HOT_FUNCTION void end_any_zone(const char *file, int line, const char *function,
                                      unsigned flags, struct recorder *recorder,
                                      uintptr_t stack_pointer)
{
    if (UNLIKELY(!try_close(recorder, end_handle(function), stack_pointer)))
        end_other_zone(file, line, function, flags, stack_pointer);
}

static ALWAYS_INLINE void record_end_in(const char *file, int line, const char *function,
                                        unsigned flags, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    if (!try_close_in_tick(recorder, watched, end_handle(function), stack_pointer) &&
        !try_skip(recorder, watched, -1, stack_pointer))
        end_any_zone(file, line, function, flags, recorder, stack_pointer);
}

static ALWAYS_INLINE void record_end(const char *file, int line, uintptr_t stack_pointer)
{
    record_end_in(file, line, NULL, 0, stack_pointer);
}

static ALWAYS_INLINE void record_bytes(uint64_t bytes, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    uint64_t watched = watched_word(recorder);
    uint64_t pass = recorder->pass;
    if (pass == watched + PACE_OFF)
        return;
    if (pass == watched + PACE_COUNTER || pass == watched + PACE_TICK ||
        pass == watched + PACE_CYCLES || pass == watched + PACE_TIMELINE) {
        struct claim claim = fast_claim(recorder, pass, stack_pointer);
        const struct region_open_zone *zone = zone_at_top(claim.top);
        bool is_plain = !has_skipped_begins(zone) && zone->address >= stack_pointer;
        if (is_plain)
            add_alone(&step_at(recorder, open_step(zone))->bytes, bytes);
        if (fast_release(claim, is_plain))
            return;
    }
    event_bytes(bytes, stack_pointer);
}

#endif
