/*
 * The hot path: a known step, with the `counter` or `tick` clock. It takes no lock, makes no call
 * and changes nothing until it is sure to succeed; all else is left to events.c.
 */
#ifndef LAPSE_RECORD_FAST_H
#define LAPSE_RECORD_FAST_H

#include "clock/counter.h"
#include "record/durations.h"
#include "record/events.h"
#include "record/stack.h"
#include "record/steps.h"
#include "record/timekeeper.h"

/* Marks the recorder busy, so that a signal handler's zone keeps out. */
static ALWAYS_INLINE uint64_t fast_claim(struct recorder *recorder, uintptr_t stack_pointer)
{
    recorder->busy = stack_pointer;
    signal_fence();
    return recorder->pass - current_control_word(recorder);
}

static ALWAYS_INLINE void fast_release(struct recorder *recorder)
{
    signal_fence();
    recorder->busy = 0;
}

/* Fails if the clock stepped back, a sample is due, or the tick has moved. */
static ALWAYS_INLINE bool fast_read_clock(const struct recorder *recorder, uint64_t pace, uint64_t *now)
{
    if (pace == PACE_TICK) {
        *now = load_relaxed(recorder->tick_ns) - recorder->lag_ticks;
        return *now == recorder->thread->shared.last_ticks;
    }
    *now = counter_read() - recorder->lag_ticks;
    return *now >= recorder->thread->shared.last_ticks && *now < recorder->next_sample_ticks;
}

static ALWAYS_INLINE bool fast_open_at(struct recorder *recorder, uint64_t pace, uint32_t key,
                                       struct zone_handle handle, uintptr_t stack_pointer)
{
    const struct region_open_zone *top = innermost_zone(recorder);
    struct region_step *from = step_at(recorder, top->step);
    uint64_t now;
    if (UNLIKELY(!fast_read_clock(recorder, pace, &now)))
        return false;
    uint32_t offset = steps_find(recorder, from->node, key);
    if (UNLIKELY(offset == 0 || recorder->thread->shared.top == recorder->stack_last || top->address < stack_pointer))
        return false;
    struct region_step *step = step_at(recorder, offset);
    /* Recursion with no deeper stack may be a zone that longjmp left, entered anew. */
    if (!(handle.flags & OPEN_BEGUN) &&
        UNLIKELY(top->address == handle.address ||
                 ((step->flags & STEP_REENTRY) && ((top->flags & OPEN_BEGUN) || (int32_t)(top->stack_pointer - handle.stack_pointer) <= 0))))
        return false;
    if (pace == PACE_COUNTER)
        charge_time(recorder, from, now);
    store_relaxed(&step->calls, step->calls + 1);
    stack_push(recorder, offset, handle, now);
    return true;
}

static ALWAYS_INLINE bool fast_close_at(struct recorder *recorder, uint64_t pace)
{
    const struct region_open_zone *top = innermost_zone(recorder);
    struct region_step *step = step_at(recorder, top->step);
    struct region_tally *tally = tally_of(recorder, step);
    uint64_t now;
    if (UNLIKELY((top->flags & OPEN_UNTIMED) || !fast_read_clock(recorder, pace, &now)))
        return false;
    uint64_t ticks = now - top->start_ticks;
    if (pace == PACE_TICK) {
        if (UNLIKELY(ticks != 0))
            return false;
        store_relaxed(&tally->instant_calls, tally->instant_calls + 1);
    } else {
        uint32_t bucket = histogram_bucket(ticks);
        uint32_t row = durations_row(recorder, tally, bucket);
        if (UNLIKELY(row == 0 || ticks == 0))
            return false;
        charge_time(recorder, step, now);
        durations_widen(tally, ticks);
        durations_count_in_row(recorder, row, bucket);
    }
    stack_pop(recorder);
    return true;
}

/* These two name each pace as a constant, so that each clock gets code of its own. */
static ALWAYS_INLINE bool fast_open(struct recorder *recorder, uint64_t pace, uint32_t key,
                                    struct zone_handle handle, uintptr_t stack_pointer)
{
    if (pace == PACE_TICK)
        return fast_open_at(recorder, PACE_TICK, key, handle, stack_pointer);
    return pace == PACE_COUNTER && fast_open_at(recorder, PACE_COUNTER, key, handle, stack_pointer);
}

static ALWAYS_INLINE bool fast_close(struct recorder *recorder, uint64_t pace)
{
    return pace == PACE_TICK ? fast_close_at(recorder, PACE_TICK) : fast_close_at(recorder, PACE_COUNTER);
}

static ALWAYS_INLINE bool pace_records(uint64_t pace)
{
    return (pace & ~PACE_TICK) == PACE_COUNTER;
}

static ALWAYS_INLINE int record_scope_enter(lapse_site *site, uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (LIKELY(!recorder->busy)) {
        uint64_t pace = fast_claim(recorder, stack_pointer);
        bool done = fast_open(recorder, pace, load_relaxed(&site->key), scope_handle(scope, stack_pointer), stack_pointer);
        fast_release(recorder);
        if (LIKELY(done))
            return 1;
    }
    return event_scope_enter(site, scope, stack_pointer);
}

static ALWAYS_INLINE void record_scope_leave(uintptr_t scope, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (LIKELY(!recorder->busy)) {
        uint64_t pace = fast_claim(recorder, stack_pointer);
        bool done = pace_records(pace) && innermost_zone(recorder)->address == scope && fast_close(recorder, pace);
        fast_release(recorder);
        if (LIKELY(done))
            return;
    }
    event_scope_leave(scope, stack_pointer);
}

static ALWAYS_INLINE void record_begin(lapse_site *site, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (LIKELY(!recorder->busy && site)) {
        uint64_t pace = fast_claim(recorder, stack_pointer);
        bool done = pace == PACE_OFF;
        if (done)
            innermost_zone(recorder)->skipped_begins++;
        else
            done = fast_open(recorder, pace, load_acquire(&site->key), begun_handle(load_acquire(&site->place)), stack_pointer);
        fast_release(recorder);
        if (LIKELY(done))
            return;
    }
    event_begin(site, stack_pointer);
}

static ALWAYS_INLINE void record_end(const char *file, int line, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (LIKELY(!recorder->busy)) {
        uint64_t pace = fast_claim(recorder, stack_pointer);
        bool done = false;
        if (LIKELY(pace_records(pace) || pace == PACE_OFF)) {
            struct region_open_zone *top = innermost_zone(recorder);
            done = top->skipped_begins > 0;
            if (done)
                top->skipped_begins--;
            else
                done = pace != PACE_OFF && (top->flags & OPEN_BEGUN) && fast_close(recorder, pace);
        }
        fast_release(recorder);
        if (LIKELY(done))
            return;
    }
    event_end(file, line, stack_pointer);
}

static ALWAYS_INLINE void record_bytes(uint64_t bytes, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (LIKELY(!recorder->busy)) {
        uint64_t pace = fast_claim(recorder, stack_pointer);
        bool done = pace == PACE_OFF;
        if (pace_records(pace)) {
            const struct region_open_zone *top = innermost_zone(recorder);
            done = top->skipped_begins == 0 && top->address >= stack_pointer;
            if (done)
                add_alone(&step_at(recorder, top->step)->bytes, bytes);
        }
        fast_release(recorder);
        if (LIKELY(done))
            return;
    }
    event_bytes(bytes, stack_pointer);
}

#endif
