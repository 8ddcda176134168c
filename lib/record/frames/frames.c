#include "record/frames/frames.h"

#include "record/frames/active_steps.h"
#include "record/frames/counters.h"
#include "record/frames/history.h"
#include "record/frames/sets.h"

struct frame_closer {
    struct history_writer writer;
    struct recorder *recorder;
    struct frame_set *set;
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

/* NULL without room, and the frame is then lost. */
static ALWAYS_INLINE struct framed_figures *
framed_by_set(struct frame_closer *closer, uint32_t record, struct framed_figures *own)
{
    if (LIKELY(!closer->set->has_table))
        return own;
    struct framed_figures *entry = frame_set_entry(closer->recorder, closer->set, record);
    closer->writer.has_failed |= !entry;
    return entry;
}

/* An entry has only 32 bits for calls. So a step with very many gets a second, for all 64. */
static NEVER_INLINE uint64_t take_many_calls(struct frame_closer *closer, uint32_t step,
                                             uint64_t calls, uint32_t old_calls)
{
    struct framed_figures *second = frame_set_entry(closer->recorder, closer->set, step + 1);
    closer->writer.has_failed |= !second;
    if (!second)
        return 0;
    uint64_t before = second->ticks != 0 ? second->ticks : old_calls;
    second->ticks = larger_of(before, calls);
    return second->ticks - before;
}

/* Another thread runs on meanwhile, so its figures can be a little ahead. Later frames repay it. */
static ALWAYS_INLINE struct frame_cursor note_gain(struct frame_closer *closer,
                                                   struct frame_cursor cursor,
                                                   struct region_step *step, uint32_t offset,
                                                   uint64_t calls, uint64_t self_ticks)
{
    struct framed_figures *framed =
        calls != 0 || self_ticks != 0 ? framed_by_set(closer, offset, &step->framed) : NULL;
    if (!framed)
        return cursor;
    uint32_t old_calls = framed->calls;
    /* Calls can fall: a thread that leaves a pool takes its open ones along. */
    uint64_t new_calls = ticks_since(calls, old_calls);
    uint64_t new_ticks = ticks_since(self_ticks, framed->ticks);
    framed->calls = calls > INT32_MAX ? (uint32_t)calls : old_calls + (uint32_t)new_calls;
    framed->ticks += new_ticks;
    if (UNLIKELY(calls > INT32_MAX))
        new_calls = take_many_calls(closer, offset, calls, old_calls);
    if (new_calls == 0 && new_ticks == 0)
        return cursor;
    if (old_calls != 0)
        step->idle_frames = 0;
    cursor.out = encode_step(room_for_entry(closer, cursor.out), &cursor.previous_record, offset,
                             new_calls, new_ticks);
    return cursor;
}

/* What a frame knows of one thread. */
struct framed_thread {
    const struct thread_record *record;
    struct thread_time time;
    uint32_t innermost; /* its step */
};

static ALWAYS_INLINE struct frame_cursor note_step(struct frame_closer *closer,
                                                   struct frame_cursor cursor,
                                                   const struct framed_thread *thread,
                                                   struct region_step *step, uint32_t offset)
{
    const struct thread_time *time = &thread->time;
    uint64_t self_ticks = time->is_cleared ? 0 : load_acquire(&step->self_ticks);
    if (offset == thread->innermost)
        self_ticks += ticks_since(
            time->now,
            time->is_cleared ? time->origin : load_acquire(&thread->record->shared.last_ticks));
    return note_gain(closer, cursor, step, offset,
                     time->is_cleared ? 0 : load_relaxed(&step->calls), self_ticks);
}

/* Only the oldest set takes idle steps off the list. */
static struct frame_cursor note_active_steps(struct frame_closer *closer,
                                             struct frame_cursor cursor,
                                             const struct framed_thread *thread)
{
    char *base = closer->recorder->base;
    const struct thread_record *record = thread->record;
    bool has_seen_stack = false;
    struct region_step *previous = NULL;
    for (uint32_t offset = load_acquire(&record->first_active), next; offset != 0; offset = next) {
        struct region_step *step = REGION_AT(region_step, base, offset);
        next = step->framed.link;
        if (UNLIKELY(step->idle_frames == MOST_IDLE_FRAMES) && !has_seen_stack) {
            active_steps_keep_open(base, record);
            has_seen_stack = true;
        }
        cursor = note_step(closer, cursor, thread, step, offset);
        if (UNLIKELY(closer->set->has_table))
            continue;
        if (LIKELY(step->idle_frames < MOST_IDLE_FRAMES)) {
            step->idle_frames++;
        } else if (previous && active_steps_drop(step, record == closer->recorder->thread)) {
            previous->framed.link = next;
            frame_sets_note_drop(closer->recorder, closer->set, offset);
            continue;
        }
        previous = step;
    }
    return cursor;
}

static struct frame_cursor note_thread(struct frame_closer *closer, struct frame_cursor cursor,
                                       struct thread_record *record)
{
    const struct recorder *recorder = closer->recorder;
    const struct region_thread *shared = &record->shared;
    bool is_running = load_acquire(&shared->state) == THREAD_RUNNING;
    uint32_t endings = load_acquire(&record->endings);
    struct framed_figures *framed =
        framed_by_set(closer, offset_in_region(recorder, record), &record->framed);
    if (!framed || (!is_running && endings == framed->calls && !closer->restarts))
        return cursor;
    framed->calls = is_running ? endings - 1 : endings;
    bool shares_time = is_running && !clock_is_per_thread(recorder->anchor->clock.kind);
    struct framed_thread thread = {.record = record};
    thread.time =
        control_thread_time(&recorder->control, shared, shares_time ? &closer->recorded_now : NULL);
    thread.innermost = (uint32_t)load_acquire(
        &REGION_AT(region_open_zone, recorder->base, load_acquire(&shared->top))->step_and_flags);
    bool resets_steps = closer->restarts && !closer->set->has_table;
    uint32_t newest =
        resets_steps || closer->set->looks_at_all_steps ? load_acquire(&shared->first_step) : 0;
    for (uint32_t offset = newest; offset != 0; offset = step_at(recorder, offset)->next) {
        struct region_step *step = step_at(recorder, offset);
        if (resets_steps) {
            step->framed.calls = 0;
            step->framed.ticks = 0;
        } else if (offset != record->root_step) {
            cursor = note_step(closer, cursor, &thread, step, offset);
        }
    }
    if (!closer->set->looks_at_all_steps)
        cursor = note_active_steps(closer, cursor, &thread);
    /* The root is no zone. Its entry holds the time that is left out as lapse's own. */
    return note_gain(closer, cursor, step_at(recorder, record->root_step), record->root_step, 0,
                     thread.time.is_cleared ? 0 : load_relaxed(&shared->left_out_ticks));
}

static struct frame_cursor note_counter_values(struct frame_closer *closer,
                                               struct frame_cursor cursor,
                                               const struct region_header *header)
{
    for (uint32_t offset = load_acquire(&header->first_section); offset != 0;) {
        struct region_counter *counter = REGION_AT(region_counter, closer->recorder->base, offset);
        if (counter->section.kind == SECTION_COUNTER &&
            load_acquire(&counter->clears) == closer->recorder->control.state.clears)
            cursor.out =
                encode_counter(room_for_entry(closer, cursor.out), &cursor.previous_record, offset,
                               counters_close_frame(counter, !closer->set->has_table));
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

static void restart_frame_set(struct frame_set *set, const struct region_control *state)
{
    struct region_history *history = &set->shared.history;
    for (uint32_t i = 0; set->table && i < set->table_size; i++)
        set->table[i] = (struct framed_figures){.link = set->table[i].link};
    set->looks_at_all_steps = set->has_table;
    store_relaxed(&set->shared.longest_ticks, 0);
    store_relaxed(&set->shared.total_ticks, 0);
    store_relaxed(&set->shared.pause_ticks, 0);
    store_relaxed(&history->closed_recorded, state->cleared_recorded);
    store_relaxed(&history->frames_lost, 0);
    store_relaxed(&history->first_frame, history->frame_count);
    store_release(&history->clears, state->clears);
}

/* When the frame began. Each thread counts cycles for itself, from its last change of control on.
 */
static uint64_t start_of_frame(struct frame_closer *closer)
{
    struct recorder *recorder = closer->recorder;
    if (recorder->anchor->clock.kind != CLOCK_KIND_CYCLES)
        return closer->set->shared.history.closed_recorded;
    struct framed_figures *framed = framed_by_set(
        closer, offset_in_region(recorder, recorder->thread), &recorder->thread->framed);
    if (!framed)
        return closer->recorded_now;
    bool is_own = framed->ticks >= recorder->cycles.framed && framed->ticks <= closer->recorded_now;
    uint64_t start = is_own ? framed->ticks : recorder->cycles.framed;
    framed->ticks = closer->recorded_now;
    return start;
}

bool frames_close(struct recorder *recorder, const char *name, enum stretch stretch, uint64_t now)
{
    struct anchor *anchor = recorder->anchor;
    struct frame_closer closer;
    struct frame_set *set = closer.set = frame_set_named(recorder, name);
    if (!set)
        return false;
    struct region_history *history = &set->shared.history;
    closer.recorder = recorder;
    closer.recorded_now = time_of_frames(recorder, now);
    closer.restarts = history->clears != recorder->control.state.clears;
    if (stretch == STRETCH_FRAME)
        history_begin_frame(&closer.writer, anchor, history);
    else
        closer.writer = (struct history_writer){.has_failed = true}; /* so it writes nothing */
    if (closer.restarts)
        restart_frame_set(set, &recorder->control.state);
    uint64_t ticks = ticks_since(closer.recorded_now, start_of_frame(&closer));
    struct frame_cursor cursor = {encode_number(closer.buffer, ticks), 0};
    store_relaxed(&history->closed_recorded, closer.recorded_now);
    const struct region_header *header = region_header(&anchor->region);
    for (uint32_t offset = load_acquire(&header->first_thread); offset != 0;) {
        struct thread_record *thread = REGION_AT(thread_record, recorder->base, offset);
        cursor = note_thread(&closer, cursor, thread);
        offset = thread->shared.next;
    }
    cursor = note_counter_values(&closer, cursor, header);
    uint64_t pause = set->shared.pause_ticks;
    flush_frame_bytes(&closer, encode_frame_end(room_for_entry(&closer, cursor.out), pause));
    store_relaxed(&set->shared.pause_ticks, stretch == STRETCH_PAUSE ? pause + ticks : 0);
    if (stretch == STRETCH_FRAME) {
        store_relaxed(&set->shared.longest_ticks, larger_of(set->shared.longest_ticks, ticks));
        add_alone(&set->shared.total_ticks, ticks);
        history_end_frame(&closer.writer);
    }
    set->looks_at_all_steps = false;
    store_relaxed(&anchor->unforked->history_is_least, false);
    return true;
}
