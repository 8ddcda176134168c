#include "record/stack/timekeeper.h"

#include "record/hot_path.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"
#include "record/stack/thread_clock.h"
#include "record/state/rate.h"
#include "record/timeline/timeline.h"
#include "record/warnings.h"

static void clear_thread(struct recorder *recorder, uint64_t cleared_ticks)
{
    struct region_thread *thread = &recorder->thread->shared;
    steps_clear_figures(recorder);
    warnings_clear(recorder);
    timeline_clear(recorder);
    stack_restart(recorder, cleared_ticks);
    store_relaxed(&thread->last_ticks, cleared_ticks);
    store_relaxed(&thread->origin_ticks, cleared_ticks);
    store_relaxed(&thread->left_out_ticks, 0);
    store_release(&thread->clears, recorder->control.state.clears);
}

static void follow_control(struct recorder *recorder, uint64_t ticks, bool was_suspended)
{
    struct region_thread *thread = &recorder->thread->shared;
    const struct control *control = &recorder->control;
    /* The control's times mean nothing to a thread's own clock, so what spans a change is lost. */
    bool is_per_thread = clock_is_per_thread(recorder->anchor->clock.kind);
    bool is_untimed = is_per_thread || was_suspended || control->state.is_untimed;
    recorder->thread->notable_ticks = 0; /* the slow rules may have changed */
    recorder->unpaired.misses_calls |= !control_is_recording(control);
    if (recorder->cycles.framed_control_word != control->word) {
        recorder->cycles.framed_control_word = control->word;
        recorder->cycles.framed = ticks;
    }
    uint64_t recorded = is_per_thread ? ticks : control_recorded(control, ticks);
    if (thread->clears != control->state.clears) {
        uint64_t cleared = control->state.cleared_recorded - thread->base_ticks;
        clear_thread(recorder, thread->last_ticks +
                                   (is_untimed ? 0 : ticks_since(cleared, thread->last_ticks)));
    }
    /* The thread's time then goes on from its last event, whatever the clock says. */
    if (is_untimed || (int64_t)(recorded - thread->base_ticks - thread->last_ticks) < 0)
        store_relaxed(&thread->base_ticks, recorded - thread->last_ticks);
    recorder->lag_ticks = ticks - (recorded - thread->base_ticks);
}

uint64_t timekeeper_settle(struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    struct event_state *event = &recorder->event;
    bool control_changed =
        current_control_word(recorder) != recorder->control.word || recorder->control.word == 0;
    /* The way here is longer than a short call, which must not be timed again. */
    bool is_timed = event->exit_ticks != 0 && event->exit_ticks == thread->last_ticks;
    event->exit_ticks = 0;
    if (is_timed && !control_changed)
        return thread->last_ticks;
    if (control_changed)
        recorder->control = control_read(region_live(&recorder->anchor->region));
    uint64_t ticks = thread_clock_read(recorder);
    if (control_changed || !control_is_recording(&recorder->control))
        follow_control(recorder, ticks, false);
    uint64_t step_back = ticks_since(thread->last_ticks, ticks - recorder->lag_ticks);
    if (UNLIKELY(step_back > 0)) {
        warn_in_open_zone(recorder, WARNING_CLOCK_STEPPED_BACK);
        thread_clock_hold_back(recorder, 0 - step_back);
    }
    if (event->first_tick != 0 && ticks > event->first_tick)
        thread_clock_leave_out(recorder,
                               smaller_of(ticks - event->first_tick,
                                          ticks - recorder->lag_ticks - thread->last_ticks));
    uint64_t now = ticks - recorder->lag_ticks;
    charge_time(recorder, innermost_zone(recorder), now - thread->last_ticks);
    /* Cycles have no rate to measure. */
    if (recorder->anchor->clock.kind == CLOCK_KIND_CYCLES)
        recorder->rate_due_ticks = UINT64_MAX;
    else if (UNLIKELY(now >= recorder->rate_due_ticks))
        rate_measure(recorder, ticks, now);
    return now;
}

void timekeeper_resume(struct recorder *recorder)
{
    recorder->control = control_read(region_live(&recorder->anchor->region));
    follow_control(recorder, thread_clock_read(recorder), true);
}

void timekeeper_catch_up(struct recorder *recorder)
{
    if (current_control_word(recorder) != recorder->control.word)
        timekeeper_settle(recorder);
}

bool timekeeper_is_recording(struct recorder *recorder)
{
    uint32_t word = current_control_word(recorder);
    /* While it is on, the event's own reading of the clock will follow the control. */
    if (!(word & CONTROL_RECORDING) && word != recorder->control.word)
        timekeeper_settle(recorder);
    return (word & CONTROL_RECORDING) != 0;
}

void timekeeper_allow_hot_path(struct recorder *recorder)
{
    static const uint8_t hot_clocks[CLOCK_KINDS] = {[CLOCK_KIND_COUNTER] = HOT_CLOCK_COUNTER,
                                                    [CLOCK_KIND_TICK] = HOT_CLOCK_TICK,
                                                    [CLOCK_KIND_CYCLES] = HOT_CLOCK_CYCLES};
    uint64_t watched = watched_word(recorder);
    recorder->hot_clock = control_is_recording(&recorder->control)
                              ? hot_clocks[recorder->anchor->clock.kind]
                              : HOT_CLOCK_OFF;
    /* The control is read second: if it is unchanged, so far no change has been announced. */
    if (watched == 0 || recorder->hot_clock == HOT_CLOCK_NONE ||
        current_control_word(recorder) != recorder->control.word) {
        recorder_forbid_hot_path(recorder);
        return;
    }
    recorder->keeps_calls = timeline_is_on(recorder);
    recorder->hot_while = recorder->hot_clock == HOT_CLOCK_TICK
                              ? recorder->thread->shared.last_ticks + recorder->lag_ticks
                              : watched;
}
