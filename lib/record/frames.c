#include "record/frames.h"

#include "record/counters.h"
#include "record/history.h"
#include "record/stack.h"
#include "record/timekeeper.h"
#include "record/warnings.h"
#include "region/frame_codec.h"

struct frame_closer {
    struct history_writer writer;
    char *base;
    const struct control *control;
    uint64_t recorded_now;
    bool restarts; /* there has been a clear since the frame before */
    bool has_shared_time;
    uint8_t buffer[1024];
};

/* Passed by value, so that it stays in registers: a store of a byte could alias anything else. */
struct frame_pen {
    uint8_t *out;
    uint32_t previous_record;
};

static uint8_t *flush_frame_bytes(struct frame_closer *closer, const uint8_t *out)
{
    history_write(&closer->writer, closer->buffer, (size_t)(out - closer->buffer));
    return closer->buffer;
}

static ALWAYS_INLINE uint8_t *room_for_entry(struct frame_closer *closer, uint8_t *out)
{
    return LIKELY(out <= closer->buffer + sizeof closer->buffer - FRAME_ENTRY_MAX_SIZE)
               ? out
               : flush_frame_bytes(closer, out);
}

/* Another thread runs on meanwhile, so its figures can be a little ahead. Later frames repay that.
 */
static ALWAYS_INLINE struct frame_pen note_step_gain(struct frame_closer *closer,
                                                     struct frame_pen pen, struct region_step *step,
                                                     uint32_t offset, uint64_t calls,
                                                     uint64_t self_ticks)
{
    if (UNLIKELY(closer->restarts)) {
        step->framed_calls = 0;
        step->framed_ticks = 0;
    }
    uint32_t new_calls = (uint32_t)calls - step->framed_calls;
    /* A thread that leaves a pool takes its open calls along. */
    new_calls = calls != 0 && new_calls <= INT32_MAX ? new_calls : 0;
    uint64_t new_ticks = ticks_since(self_ticks, step->framed_ticks);
    if (new_calls == 0 && new_ticks == 0)
        return pen;
    step->framed_calls += new_calls;
    step->framed_ticks += new_ticks;
    pen.out = encode_step(room_for_entry(closer, pen.out), &pen.previous_record, offset, new_calls,
                          new_ticks);
    return pen;
}

static struct frame_pen note_thread_gains(struct frame_closer *closer, struct frame_pen pen,
                                          struct thread_record *record)
{
    const struct region_thread *thread = &record->shared;
    bool is_running = load_acquire(&thread->state) == THREAD_RUNNING;
    uint32_t endings = load_acquire(&record->endings);
    if (!is_running && endings == record->framed_endings && !closer->restarts)
        return pen;
    record->framed_endings = is_running ? endings - 1 : endings;
    struct thread_time time =
        control_thread_time(closer->control, thread,
                            is_running && closer->has_shared_time ? &closer->recorded_now : NULL);
    const struct region_open_zone *top =
        REGION_AT(region_open_zone, closer->base, load_acquire(&thread->top));
    uint32_t innermost = (uint32_t)load_acquire(&top->step_and_flags);
    uint64_t counts = time.is_cleared ? 0 : UINT64_MAX;
    uint64_t others_ticks = 0;
    char *base = closer->base;
    for (uint32_t offset = load_acquire(&thread->first_step); offset != 0;) {
        struct region_step *step = REGION_AT(region_step, base, offset);
        uint64_t self_ticks = load_relaxed(&step->self_ticks) & counts;
        uint32_t next = step->next;
        if (offset != innermost)
            others_ticks += self_ticks;
        /* The root comes last, and is no zone. Its entry holds the time in hooks. */
        if (next == 0)
            pen = note_step_gain(closer, pen, step, offset, 0,
                                 load_relaxed(&thread->hook_ticks) & counts);
        else if (offset != innermost)
            pen = note_step_gain(closer, pen, step, offset, load_relaxed(&step->calls) & counts,
                                 self_ticks);
        offset = next;
    }
    struct region_step *step = REGION_AT(region_step, base, innermost);
    if (step->next == 0)
        return pen;
    return note_step_gain(closer, pen, step, innermost, load_relaxed(&step->calls) & counts,
                          larger_of(load_relaxed(&step->self_ticks) & counts,
                                    ticks_since(time.now - time.origin, others_ticks)));
}

static struct frame_pen note_counter_values(struct frame_closer *closer, struct frame_pen pen,
                                            const struct region_header *header)
{
    for (uint32_t offset = load_acquire(&header->first_section); offset != 0;) {
        struct region_counter *counter = REGION_AT(region_counter, closer->base, offset);
        if (counter->section.kind == SECTION_COUNTER &&
            load_acquire(&counter->clears) == closer->control->state.clears)
            pen.out = encode_counter(room_for_entry(closer, pen.out), &pen.previous_record, offset,
                                     counters_close_frame(counter));
        offset = counter->section.next;
    }
    return pen;
}

static bool write_frame(struct recorder *recorder, uint64_t recorded_now)
{
    struct anchor *anchor = recorder->anchor;
    struct frame_closer closer;
    if (!history_begin_frame(&closer.writer, anchor))
        return false;
    struct region_history *history = closer.writer.history;
    const struct region_control *state = &recorder->control.state;
    closer.base = recorder->base;
    closer.control = &recorder->control;
    closer.recorded_now = recorded_now;
    closer.restarts = history->clears != state->clears;
    closer.has_shared_time = !clock_is_per_thread(anchor->clock.kind);
    if (closer.restarts) {
        store_relaxed(&history->closed_recorded, state->cleared_recorded);
        store_relaxed(&history->frames_lost, 0);
        store_relaxed(&history->first_frame, history->frame_count);
        store_release(&history->clears, state->clears);
    }
    /* A frame lasts for the cycles of the thread that ends it. */
    if (anchor->clock.kind == CLOCK_KIND_CYCLES) {
        history->closed_recorded = recorder->framed_cycles;
        recorder->framed_cycles = recorded_now;
    }
    struct frame_pen pen = {
        encode_number(closer.buffer, ticks_since(recorded_now, history->closed_recorded)), 0};
    store_relaxed(&history->closed_recorded, recorded_now);
    const struct region_header *header = region_header(&anchor->region);
    for (uint32_t offset = load_acquire(&header->first_thread); offset != 0;) {
        struct thread_record *thread = REGION_AT(thread_record, closer.base, offset);
        pen = note_thread_gains(&closer, pen, thread);
        offset = thread->shared.next;
    }
    pen = note_counter_values(&closer, pen, header);
    flush_frame_bytes(&closer, encode_number(room_for_entry(&closer, pen.out), ENTRY_END));
    history_end_frame(&closer.writer);
    store_relaxed(&anchor->unforked->history_is_least, false);
    return true;
}

void frames_close(uintptr_t stack_pointer)
{
    if (holds_for(this_recorder, watched_word(this_recorder), PACE_OFF))
        return;
    struct recorder *recorder = recorder_claim(stack_pointer, false);
    if (!recorder) {
        warn_of_unclaimed_event(WARNING_FRAME_DROPPED);
        return;
    }
    struct anchor *anchor = recorder->anchor;
    struct os_shield shield;
    os_raise_shield(&shield);
    /* The time is read under the lock, so that frames close in order. */
    bool is_locked = history_lock(anchor);
    uint64_t now = timekeeper_settle(recorder);
    uint64_t recorded_now =
        anchor->clock.kind == CLOCK_KIND_CPU ? control_recorded(&recorder->control, os_now_ns())
        : anchor->clock.kind == CLOCK_KIND_CYCLES ? now + recorder->lag_ticks
                                                  : now + recorder->thread->shared.base_ticks;
    bool is_lost = control_is_recording(&recorder->control) &&
                   !(is_locked && write_frame(recorder, recorded_now));
    if (is_locked)
        history_unlock(anchor);
    os_lower_shield(&shield);
    if (is_lost)
        warn_for_process(anchor, WARNING_FRAME_DROPPED);
    recorder_release(recorder);
}
