/* The public functions that open and close zones. Inlined, they would see the wrong stack pointer.
 */
#include "lapse.h"
#include "record/counters.h"
#include "record/fast_zones.h"
#include "record/frames.h"
#include "record/threads.h"

#include <errno.h>

HOT_FUNCTION int lapse_scope_enter(lapse_site *site, uintptr_t scope)
{
    return record_scope_enter(site, scope, CALLER_STACK());
}

HOT_FUNCTION void lapse_scope_leave(uintptr_t scope)
{
    record_scope_leave(scope, CALLER_STACK());
}

HOT_FUNCTION void lapse_enter(lapse_site *site)
{
    record_begin(site, CALLER_STACK());
}

NEVER_INLINE void lapse_begin_named(lapse_site *site, const char *text, size_t length)
{
    record_begin_named(site, text, length, CALLER_STACK());
}

HOT_FUNCTION void lapse_end(const char *file, int line)
{
    record_end(file, line, CALLER_STACK());
}

NEVER_INLINE void lapse_end_print(const char *file, int line)
{
    event_end(file, line, NULL, LAPSE_END_PRINTS_, CALLER_STACK());
}

HOT_FUNCTION void lapse_end_in(const char *file, int line, const char *function, unsigned flags)
{
    if (UNLIKELY(flags & LAPSE_END_PRINTS_))
        event_end(file, line, function, flags, CALLER_STACK());
    else
        record_end_in(file, line, function, flags, CALLER_STACK());
}

HOT_FUNCTION void lapse_leave(void)
{
    record_end(NULL, 0, CALLER_STACK());
}

NEVER_INLINE void lapse_add_bytes(uint64_t bytes)
{
    record_bytes(bytes, CALLER_STACK());
}

NEVER_INLINE void lapse_end_frame(void)
{
    frames_close(CALLER_STACK());
}

NEVER_INLINE void lapse_set_counter(lapse_site *site, double value)
{
    counters_set(site, value, CALLER_STACK());
}

lapse_site *lapse_site_create(const char *name, size_t length)
{
    int host_errno = errno;
    struct anchor *anchor = anchor_get();
    lapse_site *site = anchor ? names_create_site(anchor, name, length) : NULL;
    errno = host_errno;
    return site;
}

/* It does not start the profile, so lapse_configure may still follow. */
void lapse_name_thread(const char *name)
{
    struct recorder *recorder = name ? recorder_attach() : NULL;
    if (!recorder || recorder_is_busy(recorder))
        return;
    threads_copy_name(recorder->name, name);
    recorder->is_named = true;
    if (recorder_is_bound(recorder) && recorder_claim(CALLER_STACK(), false)) {
        threads_publish_name(recorder);
        recorder_release(recorder);
    }
}
