#include "record/events/marks.h"

#include "record/events/event.h"
#include "record/frames/counters.h"
#include "record/frames/frames.h"
#include "record/stack/labels.h"
#include "record/stack/thread_clock.h"
#include "record/stack/timekeeper.h"
#include "record/timeline/timeline.h"

static void leave_out_time_of_frame(struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    /* A supplied clock may count its own readings, and it is not there to count lapse's work. */
    if (recorder->anchor->clock.kind == CLOCK_KIND_SUPPLIED)
        return;
    store_relaxed(&thread->leaves_out, thread->leaves_out | LEAVES_OUT_FRAMES);
    thread_clock_leave_out(recorder, thread_clock_since_event(recorder));
}

void event_end_frame(const char *name, enum stretch stretch, uintptr_t stack_pointer)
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
    bool is_lost = control_is_recording(&recorder->control) &&
                   !(is_locked && frames_close(recorder, name, stretch, now));
    if (is_locked)
        room_unlock_history(anchor);
    leave_out_time_of_frame(recorder);
    os_release_signals(&held);
    if (is_lost)
        warn_for_process(anchor, WARNING_FRAME_DROPPED);
    event_finish(recorder);
}

void event_set_counter(lapse_site *site, const char *name, double value, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder) {
        warn_of_dropped_event(WARNING_COUNTER_DROPPED);
        return;
    }
    struct anchor *anchor = recorder->anchor;
    timekeeper_catch_up(recorder);
    if (control_is_recording(&recorder->control)) {
        uint32_t counter = counters_set(
            recorder, site ? names_counter_of_site(anchor, site) : names_counter(anchor, name),
            value);
        if (counter == 0)
            warn_for_thread(recorder, WARNING_COUNTER_DROPPED, NULL,
                            site ? names_place_of_site(anchor, site) : NULL);
        else if (timeline_is_on(recorder))
            timeline_add_value(recorder, counter, bits_of_double(value),
                               timekeeper_settle(recorder));
    }
    event_finish(recorder);
}

void event_add_message(struct text text, uintptr_t stack_pointer)
{
    struct recorder *recorder = event_start(stack_pointer, NULL);
    if (!recorder) {
        warn_of_dropped_event(WARNING_LABEL_DROPPED);
        return;
    }
    uint64_t now = timekeeper_settle(recorder);
    /* Zeroed, as whole words of it go into the ring. */
    struct region_label message = {.length = 0};
    label_copy_text(&message, 0, text);
    if (control_is_recording(&recorder->control))
        timeline_add_message(recorder, &message, now);
    event_finish(recorder);
}
