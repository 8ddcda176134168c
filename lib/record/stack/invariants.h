/* What must hold between two events. Only the project's debug and sanitizer builds check it. */
#ifndef LAPSE_RECORD_STACK_INVARIANTS_H
#define LAPSE_RECORD_STACK_INVARIANTS_H

#include "record/hot_path.h"

#include <stdlib.h>

#ifdef LAPSE_CHECKS_INVARIANTS
#define CHECK_INVARIANT(condition)                                                                 \
    ((condition) ? (void)0 : (os_message("broken invariant: %s", #condition), abort()))

/* Its cost must not grow with the profile, so it looks only at the innermost zones. */
static inline void check_invariants(const struct recorder *recorder)
{
    enum { ZONES_CHECKED = 4 };
    const struct thread_record *thread = recorder->thread;
    const struct region_open_zone *innermost = innermost_zone(recorder);
    CHECK_INVARIANT(innermost >= thread->stack && innermost <= thread->stack_last);
    CHECK_INVARIANT(open_step(thread->stack) == thread->root_step);
    CHECK_INVARIANT(thread->table_used <= thread->table_mask);
    CHECK_INVARIANT(thread->next_span <= thread->end_of_spans);
    for (const struct region_open_zone *zone = innermost;
         zone > thread->stack && innermost - zone < ZONES_CHECKED; zone--) {
        const struct region_step *step = step_of_zone(recorder, zone);
        uint32_t flags = load_relaxed(&step->flags);
        CHECK_INVARIANT(!(open_flags(zone) & OPEN_ROOT) && !(flags & STEP_UNLISTED));
        CHECK_INVARIANT((int64_t)(thread->shared.last_ticks - zone->start_ticks) >= 0);
        CHECK_INVARIANT(!(flags & STEP_REENTRY) == !(open_flags(zone) & OPEN_REENTRY));
        CHECK_INVARIANT(!(flags & STEP_REENTRY) || tally_of(recorder, step)->reentries > 0);
        CHECK_INVARIANT(find_step(recorder, step_from(step), (uint32_t)step->identity) ==
                        open_step(zone));
    }
}
#else
#define check_invariants(recorder) ((void)0)
#endif

#endif
