/* The public functions that configure, switch and clear the profile. */
#include "api/own_profile.h"
#include "lapse.h"
#include "record/events/event.h"
#include "record/process/joining.h"
#include "record/process/own_ticker.h"
#include "record/stack/timekeeper.h"
#include "record/state/room.h"

#include <errno.h>

int lapse_configure(const char *variable, const char *value)
{
    struct anchor *anchor = anchor_get();
    if (!anchor || anchor_is_settled(anchor) || !variable || !value)
        return -1;
    settings_read_environment(&anchor->settings);
    if (!settings_configure(&anchor->settings, variable, value))
        return -1;
    own_ticker_start(anchor);
    return 0;
}

int lapse_use_clock(uint64_t (*read)(void), uint64_t ticks_per_second)
{
    struct anchor *anchor = anchor_get();
    if (!anchor || !read)
        return -1;
    if (anchor_is_settled(anchor)) {
        /* A plugin that is loaded again brings its clock back. */
        if (!clock_is_unloaded(&anchor->clock) ||
            ticks_per_second != anchor->supplied_ticks_per_second)
            return -1;
        store_release(&anchor->clock.read_supplied, read);
        return 0;
    }
    anchor->clock = (struct clock){.kind = CLOCK_KIND_SUPPLIED, .read_supplied = read};
    anchor->supplied_ticks_per_second = ticks_per_second;
    /* With compiler hooks in it, the clock must not start the profile. */
    struct recorder *recorder = load_acquire(&anchor->modules) ? event_recorder() : NULL;
    if (recorder)
        recorder->event.in_host_call = true;
    anchor_mark_start(anchor);
    if (recorder)
        recorder->event.in_host_call = false;
    return 0;
}

static void change_control(struct anchor *anchor, enum control_change change,
                           uintptr_t stack_pointer)
{
    /* The caller acts on the change at once, which makes it exact even with a per-thread clock. */
    struct recorder *recorder = own_profile_start_event(anchor, stack_pointer);
    if (anchor_has_profile(anchor))
        anchor_control(anchor, change);
    if (recorder) {
        timekeeper_settle(recorder);
        event_finish(recorder);
    }
}

void lapse_set_recording(int on)
{
    int host_errno = errno;
    struct anchor *anchor = anchor_get();
    if (anchor && anchor_is_settled(anchor)) {
        change_control(anchor, on ? CONTROL_ON : CONTROL_OFF, CALLER_STACK());
    } else if (anchor) {
        settings_read_environment(&anchor->settings);
        anchor->settings.recording = on != 0;
    }
    errno = host_errno;
}

void lapse_clear(void)
{
    int host_errno = errno;
    struct anchor *anchor = anchor_get();
    if (anchor && anchor_is_settled(anchor))
        change_control(anchor, CONTROL_CLEAR, CALLER_STACK());
    else if (anchor)
        anchor_mark_start(anchor);
    errno = host_errno;
}

void lapse_set_sink(void (*write)(const char *line, void *context), void *context)
{
    struct anchor *anchor = anchor_get();
    if (!anchor)
        return;
    /* A new pair each time, so that a thread that is printing never sees half of each. */
    struct echo_sink *sink =
        write ? room_allocate_private(anchor, sizeof *sink, ROOM_FOR_ESSENTIALS) : NULL;
    if (sink)
        *sink = (struct echo_sink){write, context};
    store_release(&anchor->sink, sink);
}
