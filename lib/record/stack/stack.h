/* Opens and closes a thread's zones on the general path. */
#ifndef LAPSE_RECORD_STACK_STACK_H
#define LAPSE_RECORD_STACK_STACK_H

#include "record/state/open_zones.h"

/* The flags that a zone keeps when it is opened again in another place. */
#define LASTING_FLAGS (OPEN_BEGUN | OPEN_UNTIMED | OPEN_CODE | OPEN_JUMPED_TO | OPEN_HAS_JUMPED)

INTERNAL bool stack_create(struct recorder *recorder);
/* Makes room for one more zone. */
INTERNAL bool stack_reserve(struct recorder *recorder);
/* There must be room. `calls` is 0 for a zone that only moves here. */
INTERNAL void stack_push(struct recorder *recorder, uint32_t step, struct zone_handle handle,
                         uint64_t calls, uint64_t start_ticks);
/*
 * Closes every zone down to `outermost` as a finished call. But a function's return leaves the
 * zones that it began open, and the end of a begun zone leaves the functions inside it open.
 */
INTERNAL void stack_close_through(struct recorder *recorder,
                                  const struct region_open_zone *outermost, uint64_t now);
/* Closes every zone down to `outermost`, and warns of each begun one that its end never came. */
INTERNAL void stack_close_unended(struct recorder *recorder,
                                  const struct region_open_zone *outermost, uint64_t now);
/* The open zone that `scope` belongs to, or NULL. */
INTERNAL struct region_open_zone *stack_find_scope(const struct recorder *recorder,
                                                   uintptr_t scope);
/*
 * The outermost scoped zone or function that was left by longjmp, or NULL. `new_scope` is the
 * variable of a zone that is about to open, or 0.
 */
INTERNAL struct region_open_zone *
stack_find_abandoned(const struct recorder *recorder, uintptr_t stack_pointer, uintptr_t new_scope);
/* Drops all zones, without counting them as finished. */
INTERNAL void stack_empty(struct recorder *recorder);
/* After a clear: the open zones start now, and will not count as single calls. */
INTERNAL void stack_restart(struct recorder *recorder, uint64_t now);
/* Adds that many unfinished calls to each open zone that has one: -1 or 1. */
INTERNAL void stack_count_open_calls(struct recorder *recorder, int change);
/* Works out anew which zones are open, and how deep, from the stack alone. */
INTERNAL void stack_recount(struct recorder *recorder);

#endif
