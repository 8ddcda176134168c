/* A thread's open zones. They are in the region, so that a hung or killed program shows them. */
#ifndef LAPSE_RECORD_STACK_H
#define LAPSE_RECORD_STACK_H

#include "record/names.h"
#include "record/recorder.h"

/* How a zone will be recognised when it is closed. */
struct zone_handle {
    uint64_t address; /* of a scoped zone's variable; see begun_handle for other zones */
    uint32_t stack_pointer;
    uint32_t flags;
};

/* A begun zone outlives its function. Its place, inverted, lies above every stack. */
static ALWAYS_INLINE struct zone_handle begun_handle(const void *place)
{
    return (struct zone_handle){~(uint64_t)(uintptr_t)place, 0, OPEN_BEGUN};
}

static ALWAYS_INLINE struct zone_handle scope_handle(uintptr_t scope, uintptr_t stack_pointer)
{
    return (struct zone_handle){scope, (uint32_t)stack_pointer, 0};
}

INTERNAL bool stack_create(struct recorder *recorder, uint32_t root_step);
/* Makes room for one more zone. */
INTERNAL bool stack_reserve(struct recorder *recorder);
/* Closes every zone down to `outermost` as a finished call. */
INTERNAL void stack_close_through(struct recorder *recorder, const struct region_open_zone *outermost,
                                  uint64_t now);
/* The open zone that `scope` belongs to, or NULL. */
INTERNAL struct region_open_zone *stack_find_scope(const struct recorder *recorder, uintptr_t scope);
/*
 * The outermost scoped zone whose function was left by longjmp, or NULL. `new_scope` is the
 * variable of a zone that is about to open, or 0.
 */
INTERNAL struct region_open_zone *stack_find_abandoned(const struct recorder *recorder,
                                                       uintptr_t stack_pointer, uintptr_t new_scope);
/* Drops all zones, without counting them as finished. */
INTERNAL void stack_empty(struct recorder *recorder);
/* After a clear: the open zones start now, and will not count as single calls. */
INTERNAL void stack_restart(struct recorder *recorder, uint64_t now);
INTERNAL void stack_recount_reentries(struct recorder *recorder);

/* Copies the open zones to private memory, to open them again in another record or region. */
INTERNAL bool stack_save(struct recorder *recorder);
INTERNAL void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts);
INTERNAL void stack_discard_saved(struct recorder *recorder);

static ALWAYS_INLINE void count_reentry(const struct recorder *recorder, const struct region_step *step)
{
    struct region_tally *tally = tally_of(recorder, step);
    /* Under (overflow), a zone's first entry looks like any other. */
    uint32_t reentries = ++tally->reentries - (step->flags & STEP_OVERFLOW ? 1 : 0);
    if (UNLIKELY(reentries > tally->max_reentries))
        store_relaxed(&tally->max_reentries, reentries);
}

/* There must be room. */
static ALWAYS_INLINE void stack_push(const struct recorder *recorder, uint32_t step_offset,
                                     struct zone_handle handle, uint64_t now)
{
    struct region_thread *thread = &recorder->thread->shared;
    const struct region_step *step = step_at(recorder, step_offset);
    uint32_t top = thread->top + (uint32_t)sizeof(struct region_open_zone);
    struct region_open_zone *zone = REGION_AT(region_open_zone, recorder->base, top);
    if (UNLIKELY(step->flags & STEP_REENTRY)) {
        count_reentry(recorder, step);
        handle.flags |= OPEN_REENTRY;
    }
    zone->address = handle.address;
    zone->stack_pointer = handle.stack_pointer;
    zone->skipped_begins = 0;
    store_relaxed(&zone->start_ticks, now);
    store_relaxed(&zone->step, step_offset);
    store_relaxed(&zone->flags, handle.flags);
    store_release(&thread->top, top);
}

static ALWAYS_INLINE void stack_pop(const struct recorder *recorder)
{
    struct region_thread *thread = &recorder->thread->shared;
    const struct region_open_zone *zone = innermost_zone(recorder);
    if (UNLIKELY(zone->flags & OPEN_REENTRY))
        tally_of(recorder, step_at(recorder, zone->step))->reentries--;
    store_release(&thread->top, thread->top - (uint32_t)sizeof *zone);
}

#endif
