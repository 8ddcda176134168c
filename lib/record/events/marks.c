#include "record/events/marks.h"

#include "record/events/event.h"
#include "record/frames/counters.h"
#include "record/frames/frames.h"
#include "record/stack/thread_clock.h"
#include "record/stack/timekeeper.h"
#include "record/state/room.h"

static void leave_out_time_of_frame(struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    /* A supplied clock may count its own readings, and it is not there to count lapse's work. */
    if (recorder->anchor->clock.kind == CLOCK_KIND_SUPPLIED)
        return;
    store_relaxed(&thread->leaves_out, thread->leaves_out | LEAVES_OUT_FRAMES);
    thread_clock_leave_out(recorder, thread_clock_since_event(recorder));
}

void event_end_frame(uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder) {
        warn_of_dropped_event(WARNING_FRAME_DROPPED);
        return;
    }
    struct anchor *anchor = recorder->anchor;
    struct os_held_signals held;
    os_hold_signals(&held);
    /* The time is read under the lock, so that frames close in order. */
    bool is_locked = room_lock_history(anchor);
    uint64_t now = timekeeper_settle(recorder);
    bool is_lost =
        control_is_recording(&recorder->control) && !(is_locked && frames_close(recorder, now));
    if (is_locked)
        room_unlock_history(anchor);
    leave_out_time_of_frame(recorder);
    os_release_signals(&held);
    if (is_lost)
        warn_for_process(anchor, WARNING_FRAME_DROPPED);
    event_finish(recorder);
}

void event_set_counter(lapse_site *site, double value, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder) {
        warn_of_dropped_event(WARNING_COUNTER_DROPPED);
        return;
    }
    timekeeper_catch_up(recorder);
    if (control_is_recording(&recorder->control) && !counters_set(recorder, site, value))
        warn_for_thread(recorder, WARNING_COUNTER_DROPPED, NULL,
                        names_place_of_site(recorder->anchor, site));
    event_finish(recorder);
}
