#include "record/frames/frames.h"

#include "record/frames/active_steps.h"
#include "record/frames/counters.h"
#include "record/frames/history.h"

struct frame_closer {
    struct history_writer writer;
    const struct recorder *recorder;
    uint64_t recorded_now;
    bool restarts; /* there has been a clear since the frame before */
    uint8_t buffer[1024];
};

/* Passed by value, so that it stays in registers: a store of a byte could alias anything else. */
struct frame_cursor {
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

/* Another thread runs on meanwhile, so its figures can be a little ahead. Later frames repay it. */
static ALWAYS_INLINE struct frame_cursor note_gain(struct frame_closer *closer,
                                                   struct frame_cursor cursor,
                                                   struct region_step *step, uint32_t offset,
                                                   uint64_t calls, uint64_t self_ticks)
{
    uint32_t new_calls = (uint32_t)calls - step->framed_calls;
    /* A thread that leaves a pool takes its open calls along. */
    new_calls = calls != 0 && new_calls <= INT32_MAX ? new_calls : 0;
    uint64_t new_ticks = ticks_since(self_ticks, step->framed_ticks);
    if (new_calls == 0 && new_ticks == 0)
        return cursor;
    if (step->framed_calls != 0)
        step->idle_frames = 0;
    step->framed_calls += new_calls;
    step->framed_ticks += new_ticks;
    cursor.out = encode_step(room_for_entry(closer, cursor.out), &cursor.previous_record, offset,
                             new_calls, new_ticks);
    return cursor;
}

static struct frame_cursor note_active_steps(struct frame_closer *closer,
                                             struct frame_cursor cursor,
                                             const struct thread_record *record,
                                             struct thread_time time)
{
    char *base = closer->recorder->base;
    const struct region_open_zone *top =
        REGION_AT(region_open_zone, base, load_acquire(&record->shared.top));
    uint32_t innermost = (uint32_t)load_acquire(&top->step_and_flags);
    uint64_t counts = time.is_cleared ? 0 : UINT64_MAX;
    bool has_seen_stack = false;
    struct region_step *previous = NULL;
    for (uint32_t offset = load_acquire(&record->first_active), next; offset != 0; offset = next) {
        struct region_step *step = REGION_AT(region_step, base, offset);
        next = step->next_active;
        if (UNLIKELY(step->idle_frames == MOST_IDLE_FRAMES) && !has_seen_stack) {
            active_steps_keep_open(base, record);
            has_seen_stack = true;
        }
        uint64_t self_ticks = load_acquire(&step->self_ticks) & counts;
        if (offset == innermost)
            self_ticks += ticks_since(
                time.now, time.is_cleared ? time.origin : load_acquire(&record->shared.last_ticks));
        cursor = note_gain(closer, cursor, step, offset, load_relaxed(&step->calls) & counts,
                           self_ticks);
        if (LIKELY(step->idle_frames < MOST_IDLE_FRAMES)) {
            step->idle_frames++;
        } else if (previous && active_steps_drop(step, record == closer->recorder->thread)) {
            previous->next_active = next;
            continue;
        }
        previous = step;
    }
    /* The root is no zone. Its entry holds the time that is left out as lapse's own. */
    return note_gain(closer, cursor, REGION_AT(region_step, base, record->root_step),
                     record->root_step, 0, load_relaxed(&record->shared.left_out_ticks) & counts);
}

static struct frame_cursor note_thread(struct frame_closer *closer, struct frame_cursor cursor,
                                       struct thread_record *record)
{
    const struct recorder *recorder = closer->recorder;
    const struct region_thread *thread = &record->shared;
    bool is_running = load_acquire(&thread->state) == THREAD_RUNNING;
    uint32_t endings = load_acquire(&record->endings);
    if (!is_running && endings == record->framed_endings && !closer->restarts)
        return cursor;
    record->framed_endings = is_running ? endings - 1 : endings;
    for (uint32_t offset = closer->restarts ? load_acquire(&thread->first_step) : 0; offset != 0;
         offset = step_at(recorder, offset)->next) {
        step_at(recorder, offset)->framed_calls = 0;
        step_at(recorder, offset)->framed_ticks = 0;
    }
    bool shares_time = is_running && !clock_is_per_thread(recorder->anchor->clock.kind);
    return note_active_steps(closer, cursor, record,
                             control_thread_time(&recorder->control, thread,
                                                 shares_time ? &closer->recorded_now : NULL));
}

static struct frame_cursor note_counter_values(struct frame_closer *closer,
                                               struct frame_cursor cursor,
                                               const struct region_header *header)
{
    for (uint32_t offset = load_acquire(&header->first_section); offset != 0;) {
        struct region_counter *counter = REGION_AT(region_counter, closer->recorder->base, offset);
        if (counter->section.kind == SECTION_COUNTER &&
            load_acquire(&counter->clears) == closer->recorder->control.state.clears)
            cursor.out = encode_counter(room_for_entry(closer, cursor.out), &cursor.previous_record,
                                        offset, counters_close_frame(counter));
        offset = counter->section.next;
    }
    return cursor;
}

/* The time by which frames are measured. With `cycles`, that of the thread that ends them. */
static uint64_t time_of_frames(const struct recorder *recorder, uint64_t now)
{
    enum clock_kind clock = recorder->anchor->clock.kind;
    return clock == CLOCK_KIND_CPU      ? control_recorded(&recorder->control, os_now_ns())
           : clock == CLOCK_KIND_CYCLES ? now + recorder->lag_ticks
                                        : now + recorder->thread->shared.base_ticks;
}

bool frames_close(struct recorder *recorder, uint64_t now)
{
    struct anchor *anchor = recorder->anchor;
    struct frame_closer closer;
    closer.recorder = recorder;
    closer.recorded_now = time_of_frames(recorder, now);
    if (!history_begin_frame(&closer.writer, anchor))
        return false;
    struct region_history *history = closer.writer.history;
    const struct region_control *state = &recorder->control.state;
    closer.restarts = history->clears != state->clears;
    if (closer.restarts) {
        store_relaxed(&history->closed_recorded, state->cleared_recorded);
        store_relaxed(&history->frames_lost, 0);
        store_relaxed(&history->first_frame, history->frame_count);
        store_release(&history->clears, state->clears);
    }
    if (anchor->clock.kind == CLOCK_KIND_CYCLES) {
        history->closed_recorded = recorder->cycles.framed;
        recorder->cycles.framed = closer.recorded_now;
    }
    struct frame_cursor cursor = {
        encode_number(closer.buffer, ticks_since(closer.recorded_now, history->closed_recorded)),
        0};
    store_relaxed(&history->closed_recorded, closer.recorded_now);
    const struct region_header *header = region_header(&anchor->region);
    for (uint32_t offset = load_acquire(&header->first_thread); offset != 0;) {
        struct thread_record *thread = REGION_AT(thread_record, recorder->base, offset);
        cursor = note_thread(&closer, cursor, thread);
        offset = thread->shared.next;
    }
    cursor = note_counter_values(&closer, cursor, header);
    flush_frame_bytes(&closer, encode_number(room_for_entry(&closer, cursor.out), ENTRY_END));
    history_end_frame(&closer.writer);
    store_relaxed(&anchor->unforked->history_is_least, false);
    return true;
}
