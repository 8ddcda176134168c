/* A thread's open zones. They are in the region, so that a hung or killed program shows them. */
#ifndef LAPSE_RECORD_STACK_H
#define LAPSE_RECORD_STACK_H

#include "record/names.h"
#include "record/recorder.h"

/* Zones that no macro opened. Begun zones need not nest with them. */
#define OPEN_CODE (OPEN_FUNCTION | OPEN_BLOCK)

/* How a zone will be recognised when it is closed. */
struct zone_handle {
    uint64_t address; /* of a scoped zone's variable, or a function's return address */
    uint32_t flags;
};

/* A begun zone outlives its function. Its place, inverted, lies above every stack. */
static ALWAYS_INLINE struct zone_handle begun_handle(const void *place)
{
    return (struct zone_handle){~(uint64_t)(uintptr_t)place, OPEN_BEGUN};
}

/* NULL if the zone has none, as with lapse_site_create. */
static ALWAYS_INLINE struct name *place_of_begun_zone(const struct region_open_zone *zone)
{
    return (struct name *)(uintptr_t)~zone->address;
}

static ALWAYS_INLINE struct zone_handle scope_handle(uintptr_t scope)
{
    return (struct zone_handle){scope, 0};
}

INTERNAL bool stack_create(struct recorder *recorder, uint32_t root_step);
/* Makes room for one more zone. */
INTERNAL bool stack_reserve(struct recorder *recorder);
/* There must be room. */
INTERNAL void stack_push(struct recorder *recorder, uint32_t step, struct zone_handle handle,
                         uint64_t now);
/*
 * Closes every zone down to `outermost` as a finished call. But a function's return leaves the
 * zones that it began open, and the end of a begun zone leaves the functions inside it open.
 */
INTERNAL void stack_close_through(struct recorder *recorder,
                                  const struct region_open_zone *outermost, uint64_t now);
/* Closes every zone down to `outermost`, and warns of each begun one that its end never came. */
INTERNAL void stack_close_unended(struct recorder *recorder,
                                  const struct region_open_zone *outermost, uint64_t now);
/* NULL if no zone is open. */
INTERNAL struct name *stack_innermost_name(const struct recorder *recorder);
/* The open zone that `scope` belongs to, or NULL. */
INTERNAL struct region_open_zone *stack_find_scope(const struct recorder *recorder,
                                                   uintptr_t scope);
/*
 * The outermost scoped zone or function that was left by longjmp, or NULL. `new_scope` is the
 * variable of a zone that is about to open, or 0.
 */
INTERNAL struct region_open_zone *
stack_find_abandoned(const struct recorder *recorder, uintptr_t stack_pointer, uintptr_t new_scope);
/* Fills in the start times that the tick clock's fast path left out, before time moves on. */
INTERNAL void stack_stamp(struct recorder *recorder);
/* Drops all zones, without counting them as finished. */
INTERNAL void stack_empty(struct recorder *recorder);
/* After a clear: the open zones start now, and will not count as single calls. */
INTERNAL void stack_restart(struct recorder *recorder, uint64_t now);
/* Adds that many unfinished calls to each open zone that has one: -1 or 1. */
INTERNAL void stack_count_open_calls(struct recorder *recorder, int change);
INTERNAL void stack_recount_reentries(struct recorder *recorder);

/* Copies the open zones to private memory, to open them again in another record or region. */
INTERNAL bool stack_save(struct recorder *recorder, bool may_use_malloc);
INTERNAL void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts);
INTERNAL void stack_discard_saved(struct recorder *recorder);

static ALWAYS_INLINE uint32_t open_step(const struct region_open_zone *zone)
{
    return (uint32_t)zone->step_and_flags;
}

static ALWAYS_INLINE uint32_t open_flags(const struct region_open_zone *zone)
{
    return (uint32_t)(zone->step_and_flags >> 32);
}

static ALWAYS_INLINE void set_open_zone(struct region_open_zone *zone, uint32_t step,
                                        uint32_t flags)
{
    store_release(&zone->step_and_flags, (uint64_t)flags << 32 | step);
}

static ALWAYS_INLINE bool has_skipped_begins(const struct region_open_zone *zone)
{
    return open_flags(zone) >= OPEN_SKIPPED_BEGIN;
}

static ALWAYS_INLINE void add_skipped_begins(struct region_open_zone *zone, int32_t count)
{
    set_open_zone(zone, open_step(zone), open_flags(zone) + (uint32_t)count * OPEN_SKIPPED_BEGIN);
}

/* The stack as one event finds it. Held in registers, because each atomic store forces reloads. */
struct stack_top {
    char *base;
    struct region_thread *thread;
    uint32_t offset;
};

static ALWAYS_INLINE struct stack_top stack_top(const struct recorder *recorder)
{
    return (struct stack_top){recorder->base, &recorder->thread->shared,
                              recorder->thread->shared.top};
}

static ALWAYS_INLINE struct region_open_zone *zone_at_top(struct stack_top top)
{
    return REGION_AT(region_open_zone, top.base, top.offset);
}

/* There must be room, and a re-entry must have been counted. */
static ALWAYS_INLINE void stack_publish_push(struct stack_top top, uint32_t step,
                                             struct zone_handle handle, uint64_t now)
{
    struct region_open_zone *zone = zone_at_top(top) + 1;
    zone->address = handle.address;
    if (!(handle.flags & OPEN_UNSTAMPED))
        store_relaxed(&zone->start_ticks, now);
    set_open_zone(zone, step, handle.flags);
    store_release(&top.thread->top, top.offset + (uint32_t)sizeof *zone);
}

static ALWAYS_INLINE void stack_publish_pop(struct stack_top top)
{
    store_release(&top.thread->top, top.offset - (uint32_t)sizeof(struct region_open_zone));
}

#endif
