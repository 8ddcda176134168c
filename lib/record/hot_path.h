/*
 * The way into a zone and the way out, for macros, hooks and probes. It serves a step that the
 * thread has taken before. It calls nothing, takes no lock and needs no vector register. Where it
 * returns false, the general path in events/ does the work, with the same pieces.
 *
 * An event stores its time, then the self time, then the stack. So a kill after any instruction
 * leaves a valid profile: the reader gives time that no step holds yet to the innermost zone.
 */
#ifndef LAPSE_RECORD_HOT_PATH_H
#define LAPSE_RECORD_HOT_PATH_H

#include "clock/counter.h"
#include "record/names/names.h"
#include "record/state/open_zones.h"
#include "region/histogram.h"
#include "region/span_codec.h"

/* The pieces that write to the region. */

#define STEP_HASH_FACTOR 0x9e3779b97f4a7c15
#define STEP_HASH_SHIFT 38

static ALWAYS_INLINE uint64_t step_identity(uint32_t node, uint32_t key)
{
    return (uint64_t)node << 32 | key;
}

/* Where in the thread's table the search for a step begins, before the mask. */
static ALWAYS_INLINE uint32_t step_hash(uint64_t identity)
{
    return (uint32_t)(identity * STEP_HASH_FACTOR >> STEP_HASH_SHIFT);
}

/* The step that enters the zone with this key from `node`, or 0. */
static ALWAYS_INLINE uint32_t find_step(const struct recorder *recorder, uint32_t node,
                                        uint32_t key)
{
    uint64_t identity = step_identity(node, key);
    for (uint32_t slot = step_hash(identity);; slot++) {
        uint32_t offset = recorder->thread->table[slot &= recorder->thread->table_mask];
        /* An empty slot leads to the header, whose magic number is no step's identity. */
        if (LIKELY(step_at(recorder, offset)->identity == identity))
            return ASSUMED_NONZERO(offset);
        if (offset == 0)
            return 0;
        /* Or the compiler would hold the table in registers, which it must then save. */
        signal_fence();
    }
}

/* Gives `ticks`, which is the time since the last event, to `innermost`. */
static ALWAYS_INLINE void charge_time(struct recorder *recorder,
                                      const struct region_open_zone *innermost, uint64_t ticks)
{
    struct region_step *step = step_of_zone(recorder, innermost);
    add_in_order(&recorder->thread->shared.last_ticks, ticks);
    add_in_order(&step->self_ticks, ticks);
}

/* Fills in `zone`, which is the entry above the innermost. Returns its step's flags. */
static ALWAYS_INLINE uint32_t prepare_zone(struct region_open_zone *zone, uint32_t offset,
                                           const struct region_step *step,
                                           struct zone_handle handle)
{
    zone->address = handle.address;
    set_open_zone(zone, offset, handle.flags);
    /* In this order, a frame that finds the step idle sees that it is about to be entered. */
    signal_fence();
    return load_relaxed(&step->flags);
}

static ALWAYS_INLINE void prepare_reentry(const struct recorder *recorder,
                                          struct region_open_zone *zone)
{
    const struct region_step *step = step_of_zone(recorder, zone);
    struct region_tally *tally = tally_of(recorder, step);
    /* Under (overflow), a zone's first entry looks like any other. */
    uint32_t reentries = ++tally->reentries - (load_relaxed(&step->flags) & STEP_OVERFLOW ? 1 : 0);
    if (UNLIKELY(reentries > tally->max_reentries))
        store_relaxed(&tally->max_reentries, reentries);
    add_open_flags(zone, OPEN_REENTRY);
}

/* Opens a zone that has been prepared. `calls` is 0 for one that only moves here. */
static ALWAYS_INLINE void push_zone(struct recorder *recorder, struct region_open_zone *zone,
                                    struct region_step *step, uint64_t calls, uint64_t now)
{
    uint32_t *top = &recorder->thread->shared.top;
    store_relaxed(&zone->start_ticks, now);
    add_in_order(&step->calls, calls);
    add_in_order(top, (uint32_t)sizeof *zone);
}

static ALWAYS_INLINE void pop_zone(struct recorder *recorder, const struct region_open_zone *zone)
{
    uint32_t *top = &recorder->thread->shared.top;
    if (UNLIKELY(open_flags(zone) & OPEN_REENTRY))
        tally_of(recorder, step_of_zone(recorder, zone))->reentries--;
    add_in_order(top, 0 - (uint32_t)sizeof *zone);
}

/* Counts a finished call in its zone's extremes and histogram. Fails if that lacks the row. */
static ALWAYS_INLINE bool count_duration(struct recorder *recorder, struct region_tally *tally,
                                         uint64_t ticks)
{
    if (UNLIKELY(ticks < tally->min_ticks) || UNLIKELY(ticks > tally->max_ticks)) {
        if (ticks == 0) {
            add_alone(&tally->instant_calls, 1);
            return true;
        }
        store_relaxed(&tally->min_ticks, smaller_of(tally->min_ticks, ticks));
        store_relaxed(&tally->max_ticks, larger_of(tally->max_ticks, ticks));
    }
    uint32_t bucket = histogram_bucket(ticks);
    uint32_t row =
        ((uint32_t *)(recorder->base + tally->octaves))[bucket / REGION_BUCKETS_PER_OCTAVE];
    if (UNLIKELY(row == 0))
        return false;
    /*
     * Each call adds to the bucket of the call before it. Its own is known late, and where
     * speculative store bypass is off, as in many clouds, all later loads would wait for that.
     */
    uint32_t *pending = &recorder->thread->shared.pending_count;
    region_u64 *count = (region_u64 *)(recorder->base + *pending);
    store_release(pending, row + bucket % REGION_BUCKETS_PER_OCTAVE * (uint32_t)sizeof *count);
    add_in_order(count, 1);
    return true;
}

static ALWAYS_INLINE struct span span_of_zone(const struct recorder *recorder,
                                              const struct region_open_zone *zone, uint64_t ticks)
{
    return (struct span){zone->start_ticks, ticks, open_step(zone),
                         (uint32_t)(zone - recorder->thread->stack) - 1};
}

/* The end of a thread's ring, while records are added within one block. */
struct ring_end {
    struct region_timeline *timeline;
    struct region_span *place;
    uint64_t count;
};

static ALWAYS_INLINE void append_record(struct ring_end *end, struct region_span record)
{
    store_release(&end->place->start_ticks, record.start_ticks);
    store_release(&end->place->rest, record.rest);
    store_release(&end->timeline->end, ++end->count);
    end->place++;
}

/* The hot path itself. */

/* Between this and hot_finish the recorder is busy, and a signal handler's zones keep out. */
static ALWAYS_INLINE bool hot_start_at(struct recorder *recorder, uint64_t watched,
                                       uintptr_t stack_pointer)
{
    if (UNLIKELY(watched != recorder->hot_while) || UNLIKELY(recorder->busy_at))
        return false;
    recorder->busy_at = stack_pointer;
    signal_fence();
    return true;
}

static ALWAYS_INLINE bool hot_start(struct recorder *recorder, uintptr_t stack_pointer)
{
    return hot_start_at(recorder, watched_word(recorder), stack_pointer);
}

static ALWAYS_INLINE bool hot_finish(struct recorder *recorder, bool is_done)
{
    signal_fence();
    recorder->busy_at = 0;
    return is_done;
}

/* Reads the clock and charges the time. Fails if it stepped back, or its rate is due a check. */
static ALWAYS_INLINE bool hot_move_time(struct recorder *recorder,
                                        const struct region_open_zone *innermost, uint64_t *now)
{
    /* A new tick changes the watched word, so it is still the tick of the last event. */
    if (LIKELY(recorder->hot_clock == HOT_CLOCK_TICK)) {
        *now = recorder->thread->shared.last_ticks;
        return true;
    }
    signal_fence();
    if (LIKELY(recorder->hot_clock == HOT_CLOCK_COUNTER))
        *now = counter_read();
    else if (recorder->hot_clock != HOT_CLOCK_CYCLES ||
             !cycles_try_read(&recorder->cycles.reader, now))
        return false;
    *now -= recorder->lag_ticks;
    uint64_t ticks;
    if (UNLIKELY(*now >= recorder->rate_due_ticks) ||
        UNLIKELY(__builtin_sub_overflow(*now, recorder->thread->shared.last_ticks, &ticks)))
        return false;
    charge_time(recorder, innermost, ticks);
    return true;
}

/* As find_step, from the innermost zone. It is 0 too if the stack is full. */
static ALWAYS_INLINE uint32_t hot_find_step(const struct recorder *recorder,
                                            const struct region_open_zone *outer, uint32_t key)
{
    /* A zone that runs in a loop reopens at the same depth, where its old entry still is. */
    uint32_t last = open_step(outer + 1);
    const region_half *identity = (const region_half *)&step_at(recorder, last)->identity;
    if (LIKELY(identity[0] == key) && LIKELY(identity[1] == open_step(outer)))
        return ASSUMED_NONZERO(last);
    /* That entry stays zero above the last that fits. */
    signal_fence();
    if (UNLIKELY(outer == recorder->thread->stack_last))
        return 0;
    return find_step(recorder, step_of_zone(recorder, outer)->node, key);
}

/* The way in: enters the zone with this key from `outer`, which is the innermost. */
static ALWAYS_INLINE bool hot_open(struct recorder *recorder, struct region_open_zone *outer,
                                   uint32_t key, struct zone_handle handle)
{
    uint32_t offset = hot_find_step(recorder, outer, key);
    if (UNLIKELY(offset == 0))
        return false;
    struct region_step *step = step_at(recorder, offset);
    uint32_t flags = prepare_zone(outer + 1, offset, step, handle);
    uint64_t now;
    if (UNLIKELY(flags != 0)) {
        /* Each new depth of recursion goes the general way, which tells it from a longjmp. */
        const struct region_tally *tally = tally_of(recorder, step);
        if (flags != STEP_REENTRY || tally->reentries >= tally->max_reentries ||
            !hot_move_time(recorder, outer, &now))
            return false;
        prepare_reentry(recorder, outer + 1);
    } else if (UNLIKELY(!hot_move_time(recorder, outer, &now))) {
        return false;
    }
    push_zone(recorder, outer + 1, step, 1, now);
    return true;
}

/*
 * Counts a finished call, and keeps it if the timeline is on. `takes_label` is a constant, so that
 * calls without a label pay nothing for the code that keeps one.
 */
static ALWAYS_INLINE bool hot_count_call(struct recorder *recorder,
                                         const struct region_open_zone *zone, uint64_t ticks,
                                         bool takes_label)
{
    struct region_tally *tally = tally_of(recorder, step_of_zone(recorder, zone));
    if (LIKELY(!recorder->keeps_calls))
        return count_duration(recorder, tally, ticks);
    struct thread_record *thread = recorder->thread;
    if (UNLIKELY(!takes_label && (open_flags(zone) & OPEN_LABEL)) ||
        UNLIKELY(thread->end_of_spans - thread->next_span <
                 (takes_label ? MOST_RECORDS_OF_A_CALL : 1)) ||
        UNLIKELY(ticks >= thread->notable_ticks) || UNLIKELY(zone > thread->stack + SPAN_DEPTHS) ||
        UNLIKELY(!count_duration(recorder, tally, ticks)))
        return false;
    struct region_timeline *timeline = (struct region_timeline *)thread->timeline;
    struct ring_end end = {timeline, thread->next_span, timeline->end};
    const struct region_label *label = label_of_zone(recorder, zone);
    for (uint32_t i = 0, flags = open_flags(zone),
                  count = takes_label ? label_count_records(label, flags) : 0;
         i < count; i++)
        append_record(&end, label_encode_record(label, flags, i));
    append_record(&end, span_encode_short(span_of_zone(recorder, zone, ticks)));
    thread->next_span = end.place;
    return true;
}

/* The way out: leaves `zone`, which is the innermost. */
static ALWAYS_INLINE bool hot_close(struct recorder *recorder, const struct region_open_zone *zone)
{
    /* The reader takes the calls within one tick to be all those that were not counted. */
    if (UNLIKELY(recorder->hot_clock != HOT_CLOCK_TICK) ||
        UNLIKELY(zone->start_ticks != recorder->thread->shared.last_ticks)) {
        uint64_t now;
        signal_fence();
        if (UNLIKELY(!hot_move_time(recorder, zone, &now)))
            return false;
        if (UNLIKELY(!hot_count_call(recorder, zone, now - zone->start_ticks, false))) {
            recorder->event.exit_ticks = recorder->thread->shared.last_ticks;
            return false;
        }
    }
    pop_zone(recorder, zone);
    return true;
}

/* After hot_close has failed: goes on from there, if that was only because of a label. */
static ALWAYS_INLINE bool hot_close_labelled(struct recorder *recorder,
                                             const struct region_open_zone *zone)
{
    uint64_t now = recorder->event.exit_ticks;
    if (now == 0 || now != recorder->thread->shared.last_ticks ||
        !(open_flags(zone) & OPEN_LABEL) ||
        !hot_count_call(recorder, zone, now - zone->start_ticks, true))
        return false;
    recorder->event.exit_ticks = 0;
    pop_zone(recorder, zone);
    return true;
}

/* For a macro. `stack_pointer` is that of the host's function. */
static ALWAYS_INLINE bool hot_enter(struct recorder *recorder, uint32_t key,
                                    struct zone_handle handle, uintptr_t stack_pointer)
{
    if (!hot_start(recorder, stack_pointer))
        return false;
    struct region_open_zone *outer = innermost_zone(recorder);
    /* A zone whose variable is below the stack pointer, or is the new one's, was left by longjmp.
     */
    if (UNLIKELY(outer->address < stack_pointer) ||
        (!(handle.flags & OPEN_BEGUN) && UNLIKELY(outer->address == handle.address)))
        return hot_finish(recorder, false);
    return hot_finish(recorder, hot_open(recorder, outer, key, handle));
}

/* For a macro: starts the event and returns the innermost zone, if that is the one to close. */
static ALWAYS_INLINE const struct region_open_zone *
hot_start_leaving(struct recorder *recorder, struct zone_handle handle, uintptr_t stack_pointer)
{
    if (!hot_start(recorder, stack_pointer))
        return NULL;
    const struct region_open_zone *zone = innermost_zone(recorder);
    /* An end closes the innermost begun zone, unless a jump may have left it or the one outside. */
    if (LIKELY((open_flags(zone) & ~(OPEN_REENTRY | OPEN_LABEL)) == handle.flags) &&
        LIKELY(handle.flags & OPEN_BEGUN
                   ? zone[-1].address >= stack_pointer &&
                         is_ended_in(place_of_begun_zone(zone), (uintptr_t)handle.address)
                   : zone->address == handle.address))
        return ASSUMED_NONZERO(zone);
    hot_finish(recorder, false);
    return NULL;
}

/* While recording is off, a begin (1) and its end (-1) only count each other. */
static ALWAYS_INLINE bool hot_skip(struct recorder *recorder, int32_t begins,
                                   uintptr_t stack_pointer)
{
    if (LIKELY(recorder->hot_clock != HOT_CLOCK_OFF) || !hot_start(recorder, stack_pointer))
        return false;
    struct region_open_zone *zone = innermost_zone(recorder);
    bool can_skip = begins > 0 || skipped_begins(zone) > 0;
    if (can_skip)
        add_skipped_begins(zone, begins);
    return hot_finish(recorder, can_skip);
}

static ALWAYS_INLINE bool hot_is_off(const struct recorder *recorder)
{
    return recorder->hot_clock == HOT_CLOCK_OFF && watched_word(recorder) == recorder->hot_while;
}

#endif
