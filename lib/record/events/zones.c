#include "record/events/zones.h"

#include "record/events/event.h"
#include "record/stack/ends.h"
#include "record/stack/labels.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"
#include "record/stack/timekeeper.h"

/*
 * The hot path lets an end look only one zone down for a longjmp, so the last end may have closed a
 * begin that was jumped past. The entry above the top is that of the last zone to close.
 */
static bool may_have_ended_wrong_zone(const struct recorder *recorder)
{
    const struct region_open_zone *zone = innermost_zone(recorder);
    return (open_flags(zone) & open_flags(zone + 1) & OPEN_BEGUN) &&
           step_from(step_of_zone(recorder, zone + 1)) == step_of_zone(recorder, zone)->node;
}

static void close_abandoned_zones(struct recorder *recorder, uintptr_t stack_pointer,
                                  uintptr_t new_scope)
{
    const struct region_open_zone *abandoned =
        stack_find_abandoned(recorder, stack_pointer, new_scope);
    if (!abandoned)
        return;
    recorder->unpaired.jumps_past_begins |=
        !(open_flags(abandoned) & OPEN_CODE) && may_have_ended_wrong_zone(recorder);
    stack_close_through(recorder, abandoned, timekeeper_settle(recorder));
}

static struct name *zone_to_open(struct anchor *anchor, lapse_site *site, const struct text *name)
{
    if (!name)
        return site ? names_zone_of_site(anchor, site) : anchor->overflow;
    /* A name made at run time takes its file and line from that. */
    names_place_of_site(anchor, site);
    return names_zone_at_run_time(anchor, site, name->bytes, name->length);
}

/* The clock is read last, so that a new zone's first call does not pay for its records. */
static bool open_zone(struct recorder *recorder, struct name *zone, struct zone_handle handle)
{
    if (!stack_reserve(recorder)) {
        warn_in_open_zone(recorder, WARNING_DROPPED_NO_MEMORY);
        return false;
    }
    uint32_t step = steps_resolve(recorder, zone);
    stack_push(recorder, step, handle, 1, timekeeper_settle(recorder));
    return true;
}

NEVER_INLINE int event_scope_enter(lapse_site *site, const struct text *name, uintptr_t scope,
                                   uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, &(struct zone_origin){.site = site});
    if (!recorder)
        return 0;
    const uint32_t *gate = &region_live(&recorder->anchor->region)->control_word;
    if (load_relaxed(&site->gate) != gate)
        store_release(&site->gate, gate);
    bool entered = false;
    if (timekeeper_is_recording(recorder)) {
        close_abandoned_zones(recorder, stack_pointer, scope);
        entered =
            open_zone(recorder, zone_to_open(recorder->anchor, site, name), scope_handle(scope));
    }
    event_finish(recorder);
    return entered;
}

NEVER_INLINE void event_scope_leave(uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder)
        return;
    const struct region_open_zone *zone = stack_find_scope(recorder, scope);
    if (zone)
        stack_close_through(recorder, zone, timekeeper_settle(recorder));
    else
        timekeeper_catch_up(recorder);
    if (!zone && !recorder->unpaired.misses_calls)
        warn_in_open_zone(recorder, WARNING_STACK_SWITCHED);
    event_finish(recorder);
}

NEVER_INLINE void event_close_innermost(uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder)
        return;
    uint64_t now = timekeeper_settle(recorder);
    if (innermost_zone(recorder) != recorder->thread->stack)
        stack_close_through(recorder, innermost_zone(recorder), now);
    event_finish(recorder);
}

/* A begin that opens nothing is remembered, so that its end closes nothing. */
NEVER_INLINE void event_begin(lapse_site *site, const struct text *name, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, &(struct zone_origin){.site = site});
    if (!recorder)
        return;
    struct anchor *anchor = recorder->anchor;
    bool entered = false;
    if (timekeeper_is_recording(recorder)) {
        struct name *place = site ? names_place_of_site(anchor, site) : NULL;
        close_abandoned_zones(recorder, stack_pointer, 0);
        entered = open_zone(recorder, zone_to_open(anchor, site, name), begun_handle(place));
    }
    if (!entered)
        add_skipped_begins(innermost_zone(recorder), 1);
    event_finish(recorder);
}

NEVER_INLINE void event_end(const char *file, int line, const char *function, unsigned flags,
                            uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder)
        return;
    if (skipped_begins(innermost_zone(recorder)) == 0)
        close_abandoned_zones(recorder, stack_pointer, 0);
    struct region_open_zone *zone = innermost_zone(recorder);
    while ((open_flags(zone) & OPEN_CODE) && skipped_begins(zone) == 0)
        zone--;
    if (skipped_begins(zone) > 0) {
        add_skipped_begins(zone, -1);
    } else if ((zone = ends_choose_zone(recorder, zone, file, function, flags))) {
        /* Before the warning too, lest a clear that is still to be acted on erases it. */
        uint64_t now = timekeeper_settle(recorder);
        if (open_flags(zone) & OPEN_BEGUN) {
            add_open_flags(zone, flags & LAPSE_END_PRINTS_ ? OPEN_ECHO : 0);
            stack_close_through(recorder, zone, now);
        } else {
            warn_for_thread(recorder, WARNING_UNMATCHED_END,
                            file ? NULL : name_of_zone(recorder, innermost_zone(recorder)),
                            names_place(recorder->anchor, file, (uint32_t)line));
        }
    }
    event_finish(recorder);
}

NEVER_INLINE void event_switch_block(struct name *block, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(
        stack_pointer, block ? &(struct zone_origin){.site = site_of_created_zone(block)} : NULL);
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
    event_finish(recorder);
}

NEVER_INLINE struct region_open_zone *event_start_in_zone(uintptr_t stack_pointer, bool needs_label)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder)
        return NULL;
    timekeeper_catch_up(recorder);
    close_abandoned_zones(recorder, stack_pointer, 0);
    struct region_open_zone *zone = innermost_zone(recorder);
    if (control_is_recording(&recorder->control) && skipped_begins(zone) == 0 &&
        (!needs_label || (!(open_flags(zone) & OPEN_ROOT) && label_reserve(recorder, zone))))
        return zone;
    event_finish(recorder);
    return NULL;
}
