/*
 * The public functions that open and close zones. Each tries the hot path, and then the general
 * one. Inlined, they would see the wrong stack pointer.
 */
#include "record/events/zones.h"
#include "lapse.h"
#include "record/events/event.h"
#include "record/events/marks.h"
#include "record/hot_path.h"
#include "record/process/joining.h"
#include "record/process/threads.h"

#include <errno.h>

HOT_FUNCTION int lapse_scope_enter(lapse_site *site, uintptr_t scope)
{
    if (LIKELY(hot_enter(this_recorder, load_relaxed(&site->key), scope_handle(scope),
                         CALLER_STACK())))
        return 1;
    return event_scope_enter(site, scope, CALLER_STACK());
}

HOT_FUNCTION void lapse_scope_leave(uintptr_t scope)
{
    struct recorder *recorder = this_recorder;
    const struct region_open_zone *zone =
        hot_start_leaving(recorder, scope_handle(scope), CALLER_STACK());
    if (UNLIKELY(!zone))
        event_scope_leave(scope, CALLER_STACK());
    else if (UNLIKELY(!hot_finish(recorder, hot_close(recorder, zone))))
        event_close_innermost(CALLER_STACK());
}

HOT_FUNCTION void lapse_enter(lapse_site *site)
{
    struct recorder *recorder = this_recorder;
    if (hot_skip(recorder, 1, CALLER_STACK()))
        return;
    const struct name *created = created_zone_of_site(site);
    uint32_t key = created ? created->key : site ? load_acquire(&site->key) : 0;
    const void *place = created || !site ? NULL : load_acquire(&site->place);
    if (UNLIKELY(!hot_enter(recorder, key, begun_handle(place), CALLER_STACK())))
        event_begin(site, NULL, CALLER_STACK());
}

NEVER_INLINE void lapse_begin_named(lapse_site *site, const char *text, size_t length)
{
    struct recorder *recorder = this_recorder;
    const void *place = load_acquire(&site->place);
    if (hot_skip(recorder, 1, CALLER_STACK()))
        return;
    if (recorder_is_busy(recorder) || recorder->hot_while == NEVER_HOT || !place ||
        !hot_enter(recorder, names_zone_at_run_time(recorder->anchor, site, text, length)->key,
                   begun_handle(place), CALLER_STACK()))
        event_begin(site, &(struct text){text, length}, CALLER_STACK());
}

static ALWAYS_INLINE void end_zone(const char *file, int line, const char *function, unsigned flags,
                                   uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    bool prints = (flags & LAPSE_END_PRINTS_) != 0;
    if (!prints && hot_skip(recorder, -1, stack_pointer))
        return;
    const struct region_open_zone *zone =
        prints ? NULL : hot_start_leaving(recorder, end_handle(function), stack_pointer);
    if (UNLIKELY(!zone))
        event_end(file, line, function, flags, stack_pointer);
    else if (UNLIKELY(!hot_finish(recorder, hot_close(recorder, zone))))
        event_close_innermost(stack_pointer);
}

HOT_FUNCTION void lapse_end(const char *file, int line)
{
    end_zone(file, line, NULL, 0, CALLER_STACK());
}

NEVER_INLINE void lapse_end_print(const char *file, int line)
{
    end_zone(file, line, NULL, LAPSE_END_PRINTS_, CALLER_STACK());
}

HOT_FUNCTION void lapse_end_in(const char *file, int line, const char *function, unsigned flags)
{
    end_zone(file, line, function, flags, CALLER_STACK());
}

HOT_FUNCTION void lapse_leave(void)
{
    end_zone(NULL, 0, NULL, 0, CALLER_STACK());
}

NEVER_INLINE void lapse_add_bytes(uint64_t bytes)
{
    struct recorder *recorder = this_recorder;
    if (hot_is_off(recorder))
        return;
    if (hot_start(recorder, CALLER_STACK())) {
        const struct region_open_zone *zone = innermost_zone(recorder);
        bool is_plain = skipped_begins(zone) == 0 && zone->address >= CALLER_STACK();
        if (is_plain)
            add_alone(&step_of_zone(recorder, zone)->bytes, bytes);
        if (hot_finish(recorder, is_plain))
            return;
    }
    event_bytes(bytes, CALLER_STACK());
}

NEVER_INLINE void lapse_end_frame(void)
{
    if (!hot_is_off(this_recorder))
        event_end_frame(CALLER_STACK());
}

NEVER_INLINE void lapse_set_counter(lapse_site *site, double value)
{
    if (!hot_is_off(this_recorder))
        event_set_counter(site, value, CALLER_STACK());
}

lapse_site *lapse_site_create(const char *name, size_t length)
{
    int host_errno = errno;
    struct anchor *anchor = anchor_get();
    lapse_site *site =
        anchor ? site_of_created_zone(names_created_zone(anchor, name, length)) : NULL;
    errno = host_errno;
    return site;
}

/* It does not start the profile, so lapse_configure may still follow. */
void lapse_name_thread(const char *name)
{
    struct recorder *recorder = name ? event_recorder() : NULL;
    if (!recorder || recorder_is_busy(recorder))
        return;
    threads_copy_name(recorder->owner.name, name);
    recorder->owner.is_named = true;
    if (recorder_is_bound(recorder) && event_start(CALLER_STACK(), NULL)) {
        threads_publish_name(recorder);
        event_finish(recorder);
    }
}
