#include "record/stack/thread_clock.h"

#include "record/timeline/timeline.h"
#include "record/warnings.h"

static uint64_t read_cycles(struct recorder *recorder)
{
    if (recorder->cycles.reader.route == CYCLES_CLOSED) {
        struct host_call call;
        host_call_start(recorder, &call);
        cycles_open(&recorder->cycles.reader, &recorder->anchor->clock.cycles);
        recorder->cycles.framed_control_word = 0;
        host_call_finish(recorder, &call);
    }
    uint64_t cycles;
    if (cycles_read(&recorder->cycles.reader, &cycles))
        return cycles;
    warn_for_process(recorder->anchor, WARNING_CYCLES_LOST);
    /* The thread goes on from its last event, with no second warning of a step back. */
    uint64_t last = recorder->thread->shared.last_ticks;
    if ((int64_t)(cycles - recorder->lag_ticks - last) < 0)
        recorder->lag_ticks = cycles - last;
    return cycles;
}

uint64_t thread_clock_read(struct recorder *recorder)
{
    const struct clock *clock = &recorder->anchor->clock;
    if (clock->kind == CLOCK_KIND_CYCLES)
        return read_cycles(recorder);
    if (UNLIKELY(clock_is_unloaded(clock)) && load_relaxed(&recorder->anchor->copies) > 0)
        warn_for_process(recorder->anchor, WARNING_CLOCK_UNLOADED);
    recorder->event.is_calling_back = clock->kind == CLOCK_KIND_SUPPLIED;
    uint64_t ticks = clock_read(clock);
    recorder->event.is_calling_back = false;
    return ticks;
}

uint64_t thread_clock_since_event(struct recorder *recorder)
{
    if (!control_is_recording(&recorder->control))
        return 0;
    uint64_t ticks = thread_clock_read(recorder);
    return ticks_since(ticks - recorder->lag_ticks, recorder->thread->shared.last_ticks);
}

void thread_clock_hold_back(struct recorder *recorder, uint64_t ticks)
{
    add_alone(&recorder->thread->shared.base_ticks, ticks);
    recorder->lag_ticks += ticks;
}

/*
 * The thread's time stands still, so that single calls lose as much as sums do. But a timeline must
 * keep in step with other threads, so there only the sums leave it out.
 */
void thread_clock_leave_out(struct recorder *recorder, uint64_t ticks)
{
    struct region_thread *thread = &recorder->thread->shared;
    if (timeline_is_on(recorder) || recorder->thread->timeline) {
        add_alone(&thread->origin_ticks, ticks);
        store_release(&thread->last_ticks, thread->last_ticks + ticks);
    } else {
        thread_clock_hold_back(recorder, ticks);
    }
    store_release(&thread->left_out_ticks, thread->left_out_ticks + ticks);
}
