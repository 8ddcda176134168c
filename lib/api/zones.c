/*
 * The public functions that open and close zones. Each tries the hot path, and then the general
 * one. Inlined, they would see the wrong stack pointer.
 */
#include "record/events/zones.h"
#include "lapse.h"
#include "record/events/event.h"
#include "record/hot_path.h"
#include "record/process/joining.h"
#include "record/process/threads.h"

#include <errno.h>

HOT_FUNCTION int lapse_scope_enter(lapse_site *site, uintptr_t scope)
{
    if (LIKELY(hot_enter(this_recorder, load_relaxed(&site->key), scope_handle(scope),
                         CALLER_STACK())))
        return 1;
    return event_scope_enter(site, NULL, scope, CALLER_STACK());
}

/* The key of a zone that is named at run time, or 0 if only the general path can find it. */
static uint32_t key_of_name(const struct recorder *recorder, const lapse_site *site,
                            struct text name)
{
    if (recorder_is_busy(recorder) || recorder->hot_while == NEVER_HOT ||
        !load_acquire(&site->place))
        return 0;
    return names_zone_at_run_time(recorder->anchor, site, name.bytes, name.length)->key;
}

NEVER_INLINE int lapse_scope_enter_named(lapse_site *site, uintptr_t scope, const char *text,
                                         size_t length)
{
    struct recorder *recorder = this_recorder;
    const struct text name = {text, length};
    return hot_enter(recorder, key_of_name(recorder, site, name), scope_handle(scope),
                     CALLER_STACK()) ||
           event_scope_enter(site, &name, scope, CALLER_STACK());
}

static NEVER_INLINE void close_other_zone(const struct region_open_zone *zone,
                                          uintptr_t stack_pointer)
{
    if (!hot_finish(this_recorder, hot_close_labelled(this_recorder, zone)))
        event_close_innermost(stack_pointer);
}

static ALWAYS_INLINE void close_zone(struct recorder *recorder, const struct region_open_zone *zone,
                                     uintptr_t stack_pointer)
{
    if (LIKELY(hot_close(recorder, zone)))
        hot_finish(recorder, true);
    else
        close_other_zone(zone, stack_pointer);
}

HOT_FUNCTION void lapse_scope_leave(uintptr_t scope)
{
    struct recorder *recorder = this_recorder;
    const struct region_open_zone *zone =
        hot_start_leaving(recorder, scope_handle(scope), CALLER_STACK());
    if (LIKELY(zone != NULL))
        close_zone(recorder, zone, CALLER_STACK());
    else
        event_scope_leave(scope, CALLER_STACK());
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
    const struct text name = {text, length};
    if (hot_skip(recorder, 1, CALLER_STACK()))
        return;
    uint32_t key = key_of_name(recorder, site, name);
    if (!hot_enter(recorder, key, begun_handle(load_acquire(&site->place)), CALLER_STACK()))
        event_begin(site, &name, CALLER_STACK());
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
    if (LIKELY(zone != NULL))
        close_zone(recorder, zone, stack_pointer);
    else
        event_end(file, line, function, flags, stack_pointer);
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
