/*
 * Which zone an end closes, where an exception or a longjmp may have skipped other ends.
 *
 * Nothing tells a jump out of a function from its return. So an end closes the innermost zone that
 * its own function began, with all that are still open inside it, unless the innermost one is known
 * to be ended by other functions than its own. That is learned for each begin's place.
 */
#ifndef LAPSE_RECORD_ENDS_H
#define LAPSE_RECORD_ENDS_H

#include "record/stack.h"

/* A place's `ended_in` is 0, this, or the address of the __func__ that last ended its zone. */
#define ENDED_ANYWHERE ((uintptr_t)1)

/* What an end looks for. `function` is NULL if no jump can land where the end stands. */
static ALWAYS_INLINE struct zone_handle end_handle(const char *function)
{
    return (struct zone_handle){(uintptr_t)function, OPEN_BEGUN};
}

/* Whether an end in that function closes this begun zone, with no need to look further. */
static ALWAYS_INLINE bool is_ended_in(const struct region_open_zone *zone, uintptr_t function)
{
    const struct name *place = place_of_begun_zone(zone);
    if (!function || !place)
        return true;
    uintptr_t ended_in = load_relaxed(&place->ended_in);
    return LIKELY(ended_in == function) || ended_in == ENDED_ANYWHERE;
}

#endif
