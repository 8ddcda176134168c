#include "record/events.h"

#include "record/ends.h"
#include "record/stack.h"
#include "record/steps.h"
#include "record/timekeeper.h"
#include "record/warnings.h"

#include <errno.h>

/*
 * The hot path lets an end look only one zone down for a longjmp, so the last end may have closed a
 * begin that was jumped past. The entry above the top is that of the last zone to close.
 */
static bool may_have_ended_wrong_zone(const struct recorder *recorder)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    return (open_flags(zone) & open_flags(zone + 1) & OPEN_BEGUN) &&
           step_from(step_at(recorder, open_step(zone + 1))) ==
               step_at(recorder, open_step(zone))->node;
}

static void close_abandoned_zones(struct recorder *recorder, uintptr_t stack_pointer,
                                  uintptr_t new_scope)
{
    const struct region_open_zone *abandoned =
        stack_find_abandoned(recorder, stack_pointer, new_scope);
    if (!abandoned)
        return;
    recorder->jumps_past_begins |=
        !(open_flags(abandoned) & OPEN_CODE) && may_have_ended_wrong_zone(recorder);
    stack_close_through(recorder, abandoned, timekeeper_settle(recorder));
}

/* The clock is read last, so that a new zone's first call does not pay for its records. */
static bool open_zone(struct recorder *recorder, struct name *zone, struct zone_handle handle)
{
    if (!stack_reserve(recorder)) {
        warn_in_open_zone(recorder, WARNING_DROPPED_NO_MEMORY);
        return false;
    }
    uint32_t step = steps_resolve(recorder, zone);
    uint64_t now = timekeeper_settle(recorder);
    add_alone(&step_at(recorder, step)->calls, 1);
    stack_push(recorder, step, handle, now);
    return true;
}

NEVER_INLINE int event_scope_enter(lapse_site *site, uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder =
        recorder_claim_for(stack_pointer, &(struct zone_origin){.site = site});
    if (!recorder)
        return 0;
    const uint32_t *gate = &region_live(&recorder->anchor->region)->control_word;
    if (load_relaxed(&site->gate) != gate)
        store_release(&site->gate, gate);
    bool entered = false;
    if (timekeeper_is_recording(recorder)) {
        close_abandoned_zones(recorder, stack_pointer, scope);
        entered =
            open_zone(recorder, names_zone_of_site(recorder->anchor, site), scope_handle(scope));
    }
    recorder_release(recorder);
    return entered;
}

NEVER_INLINE void event_scope_leave(uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder = recorder_claim(stack_pointer, false);
    if (!recorder)
        return;
    const struct region_open_zone *zone = stack_find_scope(recorder, scope);
    if (zone)
        stack_close_through(recorder, zone, timekeeper_settle(recorder));
    else
        timekeeper_catch_up(recorder);
    if (!zone && !recorder->misses_calls)
        warn_in_open_zone(recorder, WARNING_STACK_SWITCHED);
    recorder_release(recorder);
}

/* A begin that opens nothing is remembered, so that its end closes nothing. */
static void begin_zone(lapse_site *site, bool is_named, const char *text, size_t length,
                       uintptr_t stack_pointer)
{
    struct recorder *recorder =
        recorder_claim_for(stack_pointer, &(struct zone_origin){.site = site});
    if (!recorder)
        return;
    struct anchor *anchor = recorder->anchor;
    bool entered = false;
    if (timekeeper_is_recording(recorder)) {
        struct name *place = site ? names_place_of_site(anchor, site) : NULL;
        struct name *zone = is_named ? names_zone_at_run_time(anchor, site, text, length)
                            : site   ? names_zone_of_site(anchor, site)
                                     : anchor->overflow;
        close_abandoned_zones(recorder, stack_pointer, 0);
        entered = open_zone(recorder, zone, begun_handle(place));
    }
    if (!entered)
        add_skipped_begins(innermost_zone(recorder), 1);
    recorder_release(recorder);
}

NEVER_INLINE void event_begin(lapse_site *site, uintptr_t stack_pointer)
{
    begin_zone(site, false, NULL, 0, stack_pointer);
}

NEVER_INLINE void event_begin_named(lapse_site *site, const char *text, size_t length,
                                    uintptr_t stack_pointer)
{
    begin_zone(site, true, text, length, stack_pointer);
}

/* The innermost open zone that the function has begun, or NULL. */
static struct region_open_zone *find_own_zone(struct region_open_zone *zone, uint64_t function,
                                              unsigned flags)
{
    for (; !(open_flags(zone) & OPEN_ROOT) && !has_skipped_begins(zone); zone--) {
        if (open_flags(zone) & OPEN_BEGUN) {
            if (place_of_begun_zone(zone) && place_of_begun_zone(zone)->function == function)
                return zone;
        } else if (!(open_flags(zone) & OPEN_CODE) && !(flags & LAPSE_END_PASSES_SCOPES_)) {
            break;
        }
    }
    return NULL;
}

static uint32_t count_begun_zones(const struct region_open_zone *from,
                                  const struct region_open_zone *to)
{
    uint32_t count = 0;
    for (; from <= to; from++)
        count += (open_flags(from) & OPEN_BEGUN) != 0;
    return count;
}

static uint32_t depth_of_stack(const struct recorder *recorder)
{
    return recorder->thread->shared.top - recorder->thread->stack;
}

/* An end without a zone of its function's own shows that the zones it passed were not left. */
static bool is_spare_end(struct recorder *recorder, uintptr_t function)
{
    struct passed_zones *passed = &recorder->passed;
    if (passed->function != function || passed->count == 0)
        return false;
    if (passed->innermost_place)
        store_relaxed(&passed->innermost_place->ended_in, ENDED_ANYWHERE);
    if (depth_of_stack(recorder) > passed->depth)
        return false;
    passed->count--;
    return true;
}

/*
 * `innermost` is the innermost zone that is no function or block. Closes the zones that a jump has
 * left, and returns the one for the end. Returns NULL if that was closed too early.
 */
static struct region_open_zone *choose_zone_to_end(struct recorder *recorder,
                                                   struct region_open_zone *innermost,
                                                   const char *file, const char *function,
                                                   unsigned flags)
{
    uintptr_t here = (uintptr_t)function;
    bool is_begun = (open_flags(innermost) & OPEN_BEGUN) != 0;
    if (!function || (is_begun && is_ended_in(innermost, here)))
        return innermost;
    struct name *place = is_begun ? place_of_begun_zone(innermost) : NULL;
    bool is_new = place && load_relaxed(&place->ended_in) == 0;
    struct region_open_zone *own =
        find_own_zone(innermost, names_function_hash(file, function), flags);
    if (!own && is_spare_end(recorder, here))
        return NULL;
    /* A begin that takes its name from elsewhere, and has never been ended, is a wrapper's. */
    if (!own || (own != innermost && is_new && load_relaxed(&place->takes_any_name))) {
        if (place && !is_ended_in(innermost, here))
            store_relaxed(&place->ended_in, is_new ? ENDED_ANYWHERE : here);
        return innermost;
    }
    if (own != innermost) {
        uint32_t count = count_begun_zones(own + 1, innermost);
        stack_close_unended(recorder, own + 1, timekeeper_settle(recorder));
        recorder->passed = (struct passed_zones){here, place, count,
                                                 depth_of_stack(recorder) - (uint32_t)sizeof *own};
    }
    if (!is_ended_in(own, here))
        store_relaxed(&place_of_begun_zone(own)->ended_in, here);
    return own;
}

NEVER_INLINE void event_end(const char *file, int line, const char *function, unsigned flags,
                            uintptr_t stack_pointer)
{
    struct recorder *recorder = recorder_claim(stack_pointer, false);
    if (!recorder)
        return;
    if (!has_skipped_begins(innermost_zone(recorder)))
        close_abandoned_zones(recorder, stack_pointer, 0);
    struct region_open_zone *zone = innermost_zone(recorder);
    while ((open_flags(zone) & OPEN_CODE) && !has_skipped_begins(zone))
        zone--;
    if (has_skipped_begins(zone)) {
        add_skipped_begins(zone, -1);
    } else if ((zone = choose_zone_to_end(recorder, zone, file, function, flags))) {
        /* Before the warning too, lest a clear that is still to be acted on erases it. */
        uint64_t now = timekeeper_settle(recorder);
        if (open_flags(zone) & OPEN_BEGUN) {
            set_open_zone(zone, open_step(zone),
                          open_flags(zone) | (flags & LAPSE_END_PRINTS_ ? OPEN_ECHO : 0));
            stack_close_through(recorder, zone, now);
        } else {
            warn_for_thread(recorder, WARNING_UNMATCHED_END,
                            file ? NULL : stack_innermost_name(recorder),
                            names_place(recorder->anchor, file, (uint32_t)line));
        }
    }
    recorder_release(recorder);
}

NEVER_INLINE void event_switch_block(struct name *block, uintptr_t stack_pointer)
{
    struct recorder *recorder = recorder_claim(stack_pointer, block != NULL);
    if (!recorder)
        return;
    close_abandoned_zones(recorder, stack_pointer, 0);
    const struct region_open_zone *zone = innermost_zone(recorder);
    while (open_flags(zone) & OPEN_BEGUN)
        zone--;
    /* A zone that the block has begun may hold blocks of its own, further down the stack. */
    if ((open_flags(zone) & OPEN_BLOCK) &&
        (zone == innermost_zone(recorder) || zone->address <= stack_pointer))
        stack_close_through(recorder, zone, timekeeper_settle(recorder));
    if (block && timekeeper_is_recording(recorder))
        open_zone(recorder, block, (struct zone_handle){stack_pointer, OPEN_BLOCK});
    else
        timekeeper_catch_up(recorder);
    recorder_release(recorder);
}

NEVER_INLINE void event_finish_close(struct recorder *recorder)
{
    recorder->pass &= ~PASS_CALLS_OUT;
    recorder->host_errno = errno;
    stack_stamp(recorder);
    stack_close_through(recorder, innermost_zone(recorder), recorder->thread->shared.last_ticks);
    recorder_release(recorder);
}

NEVER_INLINE void event_bytes(uint64_t bytes, uintptr_t stack_pointer)
{
    struct recorder *recorder = recorder_claim(stack_pointer, false);
    if (!recorder)
        return;
    timekeeper_catch_up(recorder);
    close_abandoned_zones(recorder, stack_pointer, 0);
    const struct region_open_zone *zone = innermost_zone(recorder);
    if (control_is_recording(&recorder->control) && !has_skipped_begins(zone))
        add_alone(&step_at(recorder, open_step(zone))->bytes, bytes);
    recorder_release(recorder);
}
