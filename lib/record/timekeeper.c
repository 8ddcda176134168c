#include "record/timekeeper.h"

#include "record/stack.h"
#include "record/steps.h"
#include "record/timeline.h"
#include "record/warnings.h"
#include "region/moments.h"

#define SAMPLE_SPACING_NS UINT64_C(50000000)

void timekeeper_store_sample(struct anchor *anchor, struct region_moment moment)
{
    uint32_t index = fetch_and_add(&anchor->unforked->samples_taken, 1) % REGION_SAMPLES;
    struct region_moment *sample = &region_live(&anchor->region)->samples[index];
    store_relaxed(&sample->os_ns, 0);
    store_release(&sample->ticks, moment.ticks);
    store_release(&sample->os_ns, moment.os_ns);
}

/* Samples come ever further apart, so that even a short run that is killed has a good pair. */
static void take_sample(struct recorder *recorder, uint64_t ticks, uint64_t now)
{
    struct anchor *anchor = recorder->anchor;
    struct region_moment start = region_header(&anchor->region)->start;
    struct region_moment moment = anchor->clock.kind == CLOCK_KIND_SUPPLIED
                                      ? (struct region_moment){ticks, os_now_ns()}
                                      : clock_moment(&anchor->clock);
    uint64_t run_ns = ticks_since(moment.os_ns, start.os_ns);
    uint64_t previous_ns = load_relaxed(&anchor->unforked->sampled_os_ns);
    if (ticks_since(moment.os_ns, previous_ns) >= smaller_of(run_ns / 3, SAMPLE_SPACING_NS) &&
        compare_and_swap(&anchor->unforked->sampled_os_ns, &previous_ns, moment.os_ns))
        timekeeper_store_sample(anchor, moment);
    uint64_t wait = ticks_since(moment.ticks, start.ticks) / (run_ns / (SAMPLE_SPACING_NS / 4) + 2);
    recorder->next_sample_ticks = smaller_of(now + wait + 1, INT64_MAX);
}

static uint64_t read_cycles(struct recorder *recorder)
{
    if (recorder->cycles.route == CYCLES_CLOSED) {
        struct os_shield shield;
        os_raise_shield(&shield);
        bool was_in_host_call = recorder->in_host_call;
        recorder->in_host_call = true;
        cycles_open(&recorder->cycles, &recorder->anchor->clock.cycles);
        recorder->in_host_call = was_in_host_call;
        recorder->framed_control_word = 0;
        os_lower_shield(&shield);
    }
    uint64_t cycles;
    if (cycles_read(&recorder->cycles, &cycles))
        return cycles;
    warn_for_process(recorder->anchor, WARNING_CYCLES_LOST);
    /* The thread goes on from its last event, with no second warning of a step back. */
    uint64_t last = recorder->thread->shared.last_ticks;
    if ((int64_t)(cycles - recorder->lag_ticks - last) < 0)
        recorder->lag_ticks = cycles - last;
    return cycles;
}

static uint64_t read_clock(struct recorder *recorder)
{
    const struct clock *clock = &recorder->anchor->clock;
    if (clock->kind == CLOCK_KIND_CYCLES)
        return read_cycles(recorder);
    if (UNLIKELY(clock_is_unloaded(clock)) && load_relaxed(&recorder->anchor->copies) > 0)
        warn_for_process(recorder->anchor, WARNING_CLOCK_UNLOADED);
    recorder->is_calling_back = clock->kind == CLOCK_KIND_SUPPLIED;
    uint64_t ticks = clock_read(clock);
    recorder->is_calling_back = false;
    return ticks;
}

static void clear_thread(struct recorder *recorder, uint64_t cleared_ticks)
{
    struct region_thread *thread = &recorder->thread->shared;
    steps_clear_figures(recorder);
    warnings_clear(recorder);
    timeline_clear(recorder);
    stack_restart(recorder, cleared_ticks);
    store_relaxed(&thread->last_ticks, cleared_ticks);
    store_relaxed(&thread->origin_ticks, cleared_ticks);
    store_relaxed(&thread->hook_ticks, 0);
    store_release(&thread->clears, recorder->control.state.clears);
}

/* Makes the thread's time go on from its last event, whatever the clock says. */
static void resume_from_last_event(struct recorder *recorder, uint64_t recorded)
{
    struct region_thread *thread = &recorder->thread->shared;
    store_relaxed(&thread->base_ticks, recorded - thread->last_ticks);
}

static void follow_control(struct recorder *recorder, uint64_t ticks, bool was_suspended)
{
    struct region_thread *thread = &recorder->thread->shared;
    const struct control *control = &recorder->control;
    /* The control's times mean nothing to a thread's own clock, so what spans a change is lost. */
    bool is_per_thread = clock_is_per_thread(recorder->anchor->clock.kind);
    bool is_untimed = is_per_thread || was_suspended || control->state.is_untimed;
    recorder->misses_calls |= !control_is_recording(control);
    if (recorder->framed_control_word != control->word) {
        recorder->framed_control_word = control->word;
        recorder->framed_cycles = ticks;
    }
    uint64_t recorded = is_per_thread ? ticks : control_recorded(control, ticks);
    if (thread->clears != control->state.clears) {
        uint64_t cleared = control->state.cleared_recorded - thread->base_ticks;
        clear_thread(recorder, thread->last_ticks +
                                   (is_untimed ? 0 : ticks_since(cleared, thread->last_ticks)));
    }
    if (is_untimed || (int64_t)(recorded - thread->base_ticks - thread->last_ticks) < 0)
        resume_from_last_event(recorder, recorded);
    recorder->lag_ticks = ticks - (recorded - thread->base_ticks);
}

static void hold_back_time(struct recorder *recorder, uint64_t ticks)
{
    struct region_thread *thread = &recorder->thread->shared;
    store_relaxed(&thread->base_ticks, thread->base_ticks + ticks);
    recorder->lag_ticks += ticks;
}

/*
 * The thread's time stands still in a hook, so that single calls lose as much as sums do. But a
 * timeline must keep in step with other threads, so there only the sums leave it out.
 */
static void set_hook_time_aside(struct recorder *recorder, uint64_t ticks)
{
    struct region_thread *thread = &recorder->thread->shared;
    if (timeline_is_on(recorder) || recorder->thread->timeline != 0) {
        add_alone(&thread->origin_ticks, ticks);
        store_release(&thread->last_ticks, thread->last_ticks + ticks);
    } else {
        hold_back_time(recorder, ticks);
    }
    store_release(&thread->hook_ticks, thread->hook_ticks + ticks);
}

uint64_t timekeeper_settle(struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    bool control_changed =
        current_control_word(recorder) != recorder->control.word || recorder->control.word == 0;
    stack_stamp(recorder);
    if (control_changed)
        recorder->control = control_read(region_live(&recorder->anchor->region));
    uint64_t ticks = read_clock(recorder);
    if (control_changed || !control_is_recording(&recorder->control))
        follow_control(recorder, ticks, false);
    uint64_t now = ticks - recorder->lag_ticks;
    uint64_t step_back = ticks_since(thread->last_ticks, now);
    if (UNLIKELY(step_back > 0)) {
        warn_in_open_zone(recorder, WARNING_CLOCK_STEPPED_BACK);
        store_relaxed(&thread->base_ticks, thread->base_ticks - step_back);
        recorder->lag_ticks -= step_back;
        now = thread->last_ticks;
    }
    if (recorder->first_tick_of_hook != 0 && ticks > recorder->first_tick_of_hook) {
        set_hook_time_aside(
            recorder, smaller_of(ticks - recorder->first_tick_of_hook, now - thread->last_ticks));
        now = ticks - recorder->lag_ticks;
    }
    charge_time(thread, step_at(recorder, open_step(innermost_zone(recorder))), now);
    /* Cycles have no rate to measure. */
    if (UNLIKELY(now >= recorder->next_sample_ticks) &&
        recorder->anchor->clock.kind != CLOCK_KIND_CYCLES)
        take_sample(recorder, ticks, now);
    return now;
}

void timekeeper_resume(struct recorder *recorder)
{
    recorder->control = control_read(region_live(&recorder->anchor->region));
    follow_control(recorder, read_clock(recorder), true);
}

double timekeeper_ns_in_tick(const struct anchor *anchor)
{
    const struct region_header *header = region_header(&anchor->region);
    if (header->facts.unit[0])
        return 1;
    if (header->facts.ticks_per_second != 0)
        return (double)NS_PER_SECOND / (double)header->facts.ticks_per_second;
    /* A few of the latest samples are enough to show a suspend, and fit on any stack. */
    enum { LATEST = 8 };
    struct region_moment moments[LATEST + 2] = {header->start};
    const struct region_moment *samples = region_live(&anchor->region)->samples;
    uint32_t taken = load_relaxed(&anchor->unforked->samples_taken);
    size_t count = 1;
    for (uint32_t i = taken - LATEST; i != taken; i++)
        count += moment_read(&samples[i % REGION_SAMPLES], &moments[count]);
    moments[count++] = anchor_moment(anchor);
    moments_sort(moments, count);
    moments_cut_suspends(moments, count);
    return (double)(moments[count - 1].os_ns - moments[0].os_ns) /
           (double)larger_of(1, ticks_since(moments[count - 1].ticks, moments[0].ticks));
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

void timekeeper_skip(struct recorder *recorder)
{
    if (!control_is_recording(&recorder->control))
        return;
    uint64_t now = read_clock(recorder) - recorder->lag_ticks;
    hold_back_time(recorder, ticks_since(now, recorder->thread->shared.last_ticks));
}
