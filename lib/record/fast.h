/*
 * The hot path: a known step, with the `counter`, `tick` or `cycles` clock. It takes no lock, and
 * changes nothing until it is sure to succeed; all else is left to events.c.
 *
 * Two things decide its cost. One is saved registers, so the cheapest case, a zone that repeats
 * within a tick, comes first and tail-calls the rest. The other is stores whose address is known
 * late: where speculative store bypass is off, as in many clouds, all later loads wait for them.
 */
#ifndef LAPSE_RECORD_FAST_H
#define LAPSE_RECORD_FAST_H

#include "clock/counter.h"
#include "record/durations.h"
#include "record/ends.h"
#include "record/events.h"
#include "record/stack.h"
#include "record/steps.h"
#include "record/timekeeper.h"
#include "record/timeline.h"

/* One event's hold on the recorder. While it lasts, a signal handler's zone keeps out. */
struct claim {
    struct recorder *recorder;
    uint64_t pass;
    struct stack_top top;
};

static ALWAYS_INLINE struct claim fast_claim(struct recorder *recorder, uint64_t pass,
                                             uintptr_t stack_pointer)
{
    recorder->pass = busy_pass(stack_pointer);
    signal_fence();
    return (struct claim){recorder, pass, stack_top(recorder)};
}

static ALWAYS_INLINE bool fast_release(struct claim claim, bool is_done)
{
    signal_fence();
    claim.recorder->pass = claim.pass;
    return is_done;
}

/* Fails if the counter stepped back, or a sample is due. */
static ALWAYS_INLINE bool fast_read_counter(struct claim claim, uint64_t *now)
{
    *now = counter_read() - claim.recorder->lag_ticks;
    return LIKELY(*now >= claim.top.thread->last_ticks) &&
           LIKELY(*now < claim.recorder->next_sample_ticks);
}

static ALWAYS_INLINE bool fast_read_clock(struct claim claim, uint64_t pace, uint64_t *now)
{
    if (pace != PACE_CYCLES)
        return fast_read_counter(claim, now);
    if (UNLIKELY(!cycles_try_read(&claim.recorder->cycles, now)))
        return false;
    *now -= claim.recorder->lag_ticks;
    return LIKELY(*now >= claim.top.thread->last_ticks);
}

static ALWAYS_INLINE bool fast_settle(struct claim claim, uint64_t pace, uint64_t *now)
{
    *now = 0;
    if (pace == PACE_TICK)
        return true;
    if (!fast_read_clock(claim, pace, now))
        return false;
    charge_time(claim.top.thread,
                REGION_AT(region_step, claim.top.base, open_step(zone_at_top(claim.top))), *now);
    return true;
}

/* A zone whose variable is below the stack pointer, or is the new one's, was left by longjmp. */
static ALWAYS_INLINE bool is_in_living_zone(struct claim claim, struct zone_handle handle,
                                            uintptr_t stack_pointer)
{
    uint64_t outer = zone_at_top(claim.top)->address;
    return LIKELY(outer >= stack_pointer) &&
           LIKELY((handle.flags & OPEN_BEGUN) || outer != handle.address);
}

/* Only a re-entry's step is not its own node, so the lookup seldom waits for that load. */
static ALWAYS_INLINE uint32_t node_of_zone(const char *base, const struct region_open_zone *zone)
{
    return UNLIKELY(open_flags(zone) & OPEN_REENTRY)
               ? load_relaxed(&REGION_AT(region_step, base, open_step(zone))->node)
               : open_step(zone);
}

/* The entry above the top is still that of the last zone to close there, often this very one. */
static ALWAYS_INLINE bool fast_repeat(struct claim claim, const uint32_t *key,
                                      struct zone_handle handle, uintptr_t stack_pointer)
{
    struct stack_top top = claim.top;
    struct region_open_zone *zone = zone_at_top(top) + 1;
    if (UNLIKELY(!is_in_living_zone(claim, handle, stack_pointer)) ||
        UNLIKELY(open_flags(zone) != (handle.flags | OPEN_UNSTAMPED)))
        return fast_release(claim, false);
    struct region_step *step = REGION_AT(region_step, top.base, open_step(zone));
    /* Under a re-entry this may fail needlessly, but never holds wrongly. */
    if (UNLIKELY(step->identity != step_identity(open_step(zone - 1), load_relaxed(key))))
        return fast_release(claim, false);
    /* Loaded anew, which spares two saved registers. */
    struct region_thread *thread = &load_relaxed(&claim.recorder->thread)->shared;
    uint32_t new_top = load_relaxed(&thread->top) + (uint32_t)sizeof *zone;
    store_relaxed(&step->calls, step->calls + 1);
    zone->address = handle.address;
    store_release(&thread->top, new_top);
    return fast_release(claim, true);
}

static ALWAYS_INLINE bool fast_open(struct claim claim, uint64_t pace, uint32_t key,
                                    struct zone_handle handle, uintptr_t stack_pointer)
{
    struct stack_top top = claim.top;
    if (UNLIKELY(top.offset == claim.recorder->stack_last) ||
        !is_in_living_zone(claim, handle, stack_pointer))
        return fast_release(claim, false);
    struct region_step *from = REGION_AT(region_step, top.base, open_step(zone_at_top(top)));
    uint32_t offset =
        steps_find_in(claim.recorder, top.base, node_of_zone(top.base, zone_at_top(top)), key);
    if (UNLIKELY(offset == 0))
        return fast_release(claim, false);
    struct region_step *step = REGION_AT(region_step, top.base, offset);
    struct region_tally *reentered = NULL;
    if (UNLIKELY(step->flags != 0)) {
        /* Each new depth goes the general way, which tells recursion from a longjmp. */
        reentered = REGION_AT(region_tally, top.base, step->tally);
        if ((step->flags & STEP_ECHO) || reentered->reentries >= reentered->max_reentries)
            return fast_release(claim, false);
    }
    uint64_t now = 0;
    if (pace == PACE_TICK)
        handle.flags |= OPEN_UNSTAMPED;
    else if (fast_read_clock(claim, pace, &now))
        charge_time(top.thread, from, now);
    else
        return fast_release(claim, false);
    if (UNLIKELY(reentered)) {
        reentered->reentries++;
        handle.flags |= OPEN_REENTRY;
    }
    store_relaxed(&step->calls, step->calls + 1);
    stack_publish_push(top, offset, handle, now);
    return fast_release(claim, true);
}

static ALWAYS_INLINE bool fast_pop(struct claim claim)
{
    const struct region_open_zone *zone = zone_at_top(claim.top);
    if (UNLIKELY(open_flags(zone) & OPEN_REENTRY))
        REGION_AT(region_tally, claim.top.base,
                  REGION_AT(region_step, claim.top.base, open_step(zone))->tally)
            ->reentries--;
    stack_publish_pop(claim.top);
    return fast_release(claim, true);
}

/* An end closes the innermost begun zone, unless a jump may have left it or the scope around it. */
static ALWAYS_INLINE bool is_zone_of(const struct region_open_zone *zone, struct zone_handle handle,
                                     uintptr_t stack_pointer)
{
    return handle.flags & OPEN_BEGUN
               ? zone[-1].address >= stack_pointer && is_ended_in(zone, (uintptr_t)handle.address)
               : zone->address == handle.address;
}

/* Fails for a new minimum or maximum, or a bucket that has no room yet. */
static ALWAYS_INLINE bool fast_count_duration(struct stack_top top,
                                              const struct region_tally *tally, uint64_t ticks)
{
    uint32_t bucket = histogram_bucket(ticks);
    uint32_t row = durations_row(top.base, tally, bucket);
    if (UNLIKELY(ticks < tally->min_ticks) || UNLIKELY(ticks > tally->max_ticks) ||
        UNLIKELY(row == 0))
        return false;
    /* The bucket is known late, so each call adds to that of the call before it. */
    uint32_t previous = top.thread->pending_count;
    store_release(&top.thread->pending_count, durations_count_offset(row, bucket));
    durations_add_one(top.base, previous);
    return true;
}

/* The same, and adds the innermost zone to the timeline if that is on. */
static ALWAYS_INLINE bool fast_count_call(struct claim claim, uint64_t pace,
                                          const struct region_tally *tally, uint64_t ticks)
{
    struct thread_record *thread = (struct thread_record *)claim.top.thread;
    const struct region_open_zone *zone = zone_at_top(claim.top);
    if (pace != PACE_TIMELINE)
        return fast_count_duration(claim.top, tally, ticks);
    uint32_t depth = timeline_depth(thread, claim.top.offset);
    if (UNLIKELY(thread->next_span == thread->end_of_spans) ||
        UNLIKELY(ticks >= claim.recorder->notable_ticks) || UNLIKELY(depth >= SPAN_DEPTHS) ||
        !fast_count_duration(claim.top, tally, ticks))
        return false;
    timeline_append(
        claim.top.base, thread,
        span_encode_short((struct span){zone->start_ticks, ticks, open_step(zone), depth}));
    return true;
}

static ALWAYS_INLINE bool fast_close(struct claim claim, uint64_t pace, struct zone_handle handle,
                                     uintptr_t stack_pointer)
{
    struct stack_top top = claim.top;
    const struct region_open_zone *zone = zone_at_top(top);
    uint64_t now;
    if (UNLIKELY((open_flags(zone) & ~OPEN_REENTRY) !=
                 (handle.flags | (pace == PACE_TICK ? OPEN_UNSTAMPED : 0))) ||
        UNLIKELY(!is_zone_of(zone, handle, stack_pointer)))
        return fast_release(claim, false);
    if (pace == PACE_TICK)
        return fast_pop(claim);
    if (!fast_read_clock(claim, pace, &now))
        return fast_release(claim, false);
    struct region_step *step = REGION_AT(region_step, top.base, open_step(zone));
    const struct region_tally *tally = REGION_AT(region_tally, top.base, step->tally);
    uint64_t ticks = now - zone->start_ticks;
    charge_time(top.thread, step, now);
    if (UNLIKELY(!fast_count_call(claim, pace, tally, ticks))) {
        event_finish_close(claim.recorder);
        return true;
    }
    return fast_pop(claim);
}

static ALWAYS_INLINE bool try_repeat(struct recorder *recorder, uint64_t watched,
                                     const uint32_t *key, struct zone_handle handle,
                                     uintptr_t stack_pointer)
{
    return LIKELY(holds_for(recorder, watched, PACE_TICK)) &&
           LIKELY(fast_repeat(fast_claim(recorder, watched + PACE_TICK, stack_pointer), key, handle,
                              stack_pointer));
}

static ALWAYS_INLINE bool try_open(struct recorder *recorder, uint32_t key,
                                   struct zone_handle handle, uintptr_t stack_pointer)
{
    uint64_t watched = watched_word(recorder);
    uint64_t pass = recorder->pass;
    if (pass == watched + PACE_TICK)
        return fast_open(fast_claim(recorder, pass, stack_pointer), PACE_TICK, key, handle,
                         stack_pointer);
    return (pass == watched + PACE_COUNTER || pass == watched + PACE_TIMELINE) &&
           fast_open(fast_claim(recorder, pass, stack_pointer), PACE_COUNTER, key, handle,
                     stack_pointer);
}

static ALWAYS_INLINE bool try_close_in_tick(struct recorder *recorder, uint64_t watched,
                                            struct zone_handle handle, uintptr_t stack_pointer)
{
    if (UNLIKELY(!holds_for(recorder, watched, PACE_TICK)))
        return false;
    struct claim claim = fast_claim(recorder, watched + PACE_TICK, stack_pointer);
    const struct region_open_zone *zone = zone_at_top(claim.top);
    if (UNLIKELY(open_flags(zone) != (handle.flags | OPEN_UNSTAMPED)) ||
        UNLIKELY(!is_zone_of(zone, handle, stack_pointer)))
        return fast_release(claim, false);
    stack_publish_pop(claim.top);
    return fast_release(claim, true);
}

static ALWAYS_INLINE bool try_close(struct recorder *recorder, struct zone_handle handle,
                                    uintptr_t stack_pointer)
{
    uint64_t watched = watched_word(recorder);
    if (holds_for(recorder, watched, PACE_COUNTER))
        return fast_close(fast_claim(recorder, watched + PACE_COUNTER, stack_pointer), PACE_COUNTER,
                          handle, stack_pointer);
    if (holds_for(recorder, watched, PACE_TIMELINE))
        return fast_close(fast_claim(recorder, watched + PACE_TIMELINE, stack_pointer),
                          PACE_TIMELINE, handle, stack_pointer);
    return holds_for(recorder, watched, PACE_TICK) &&
           fast_close(fast_claim(recorder, watched + PACE_TICK, stack_pointer), PACE_TICK, handle,
                      stack_pointer);
}

/* While recording is off, a begin and its end only count each other. */
static ALWAYS_INLINE bool try_skip(struct recorder *recorder, uint64_t watched, int32_t begins,
                                   uintptr_t stack_pointer)
{
    if (!holds_for(recorder, watched, PACE_OFF))
        return false;
    struct claim claim = fast_claim(recorder, watched + PACE_OFF, stack_pointer);
    bool can_skip = begins > 0 || has_skipped_begins(zone_at_top(claim.top));
    if (can_skip)
        add_skipped_begins(zone_at_top(claim.top), begins);
    return fast_release(claim, can_skip);
}

#endif
