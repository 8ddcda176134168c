#include "record/events/event.h"

#include "record/process/clones.h"
#include "record/process/joining.h"
#include "record/process/own_ticker.h"
#include "record/process/recorders.h"
#include "record/process/start.h"
#include "record/process/threads.h"
#include "record/stack/invariants.h"
#include "record/stack/timekeeper.h"

#include <errno.h>

/* The thread may have made its recorder, and a clone, through another copy of the library. */
static bool is_clone_of_other_copy(void)
{
    const struct anchor *anchor = anchor_if_joined();
    if (!anchor || !load_relaxed(&anchor->is_shared))
        return false;
    for (struct recorder *other = load_acquire(&anchor->recorders); other;
         other = other->os_thread.next)
        if (load_acquire(&other->os_thread.state) == RECORDER_IN_USE &&
            load_relaxed(&other->os_thread.self) == os_thread_self() &&
            clones_include_caller(other))
            return true;
    return false;
}

struct recorder *event_recorder(void)
{
    struct recorder *known = this_recorder;
    if (known != &no_recorder)
        return known == &recorder_on_its_way || clones_include_caller(known) ? NULL : known;
    if (is_clone_of_other_copy())
        return NULL;
    int host_errno = errno;
    struct os_held_signals held;
    os_hold_signals(&held);
    if (this_recorder == &no_recorder) {
        /* The host may have zones in its own wrappers of the calls made here. */
        this_recorder = &recorder_on_its_way;
        signal_fence();
        struct anchor *anchor = anchor_get();
        struct recorder *recorder = anchor ? recorders_assign(anchor) : NULL;
        this_recorder = recorder ? recorder : &no_recorder;
    }
    os_release_signals(&held);
    errno = host_errno;
    return this_recorder == &no_recorder ? NULL : this_recorder;
}

/*
 * A signal handler runs well below the event that it interrupts, or on its own stack. A function
 * that the event calls may be only just below it.
 */
static bool event_was_abandoned(const struct recorder *recorder, uintptr_t stack_pointer)
{
    enum { SMALLEST_SIGNAL_FRAME = 512, SMALLEST_STACK = 16384 };
    uint64_t event = recorder->busy_at;
    uintptr_t margin = event & BUSY_CALLS_OUT ? 2 * BUSY_CALLS_OUT : SMALLEST_SIGNAL_FRAME;
    /* The host's sink may have switched to another stack, and will come back. */
    if (recorder->event.is_calling_back && stack_pointer > event + SMALLEST_STACK)
        return false;
    return !recorder->event.in_host_call && stack_pointer + margin > event && !os_on_signal_stack();
}

static bool make_recorder_ready(struct recorder *recorder)
{
    struct host_call call;
    host_call_start(recorder, &call);
    bool ready = start_profile(recorder);
    if (ready)
        recorders_watch_thread(recorder);
    ready = ready && threads_acquire(recorder);
    if (ready)
        warn_of_withheld_message(recorder);
    host_call_finish(recorder, &call);
    return ready;
}

struct recorder *event_start(uintptr_t stack_pointer, const struct zone_origin *origin)
{
    struct recorder *recorder = event_recorder();
    if (!recorder || load_relaxed(&recorder->unforked->phase) == PROFILE_FAILED)
        return NULL;
    int host_errno = errno;
    bool was_busy = recorder_is_busy(recorder);
    if (was_busy && !event_was_abandoned(recorder, stack_pointer)) {
        if (origin && !recorder->event.is_calling_back)
            warn_of_reentrant_zone(recorder, origin);
        errno = host_errno;
        return NULL;
    }
    recorder->busy_at = stack_pointer | BUSY_CALLS_OUT;
    signal_fence();
    recorder->event.host_errno = host_errno;
    if (!was_busy && recorder_is_bound(recorder))
        threads_follow_os_name(recorder);
    if (!recorder_is_bound(recorder) && !make_recorder_ready(recorder)) {
        if (origin)
            warn_for_process(recorder->anchor, WARNING_DROPPED_NO_MEMORY);
        recorder->unpaired.misses_calls = true;
        event_finish(recorder);
        return NULL;
    }
    if (was_busy)
        recorders_recover(recorder);
    return recorder;
}

void event_finish(struct recorder *recorder)
{
    int host_errno = recorder->event.host_errno;
    bool is_bound = recorder_is_bound(recorder);
    if (is_bound)
        check_invariants(recorder);
    if (!is_bound || clones_are_running(recorder) || recorder->unpaired.jumps_past_begins ||
        threads_awaits_name(recorder))
        recorder_forbid_hot_path(recorder);
    else
        timekeeper_allow_hot_path(recorder);
    recorder->event.first_tick = 0;
    recorder->event.exit_ticks = 0;
    signal_fence();
    recorder->busy_at = 0;
    if (UNLIKELY(recorder->anchor->clock.kind == CLOCK_KIND_TICK) && is_bound)
        own_ticker_start(recorder->anchor);
    errno = host_errno;
}
