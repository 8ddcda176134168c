#include "record/process/cost.h"

#include "record/hot_path.h"
#include "record/process/threads.h"
#include "record/stack/stack.h"
#include "record/stack/steps.h"
#include "record/stack/timekeeper.h"

enum { COST_BATCHES = 4, COST_ZONES_IN_BATCH = 48 };

static NEVER_INLINE void enter_trial_zone(struct recorder *trial, struct name *zone)
{
    if (hot_enter(trial, zone->key, begun_handle(NULL), CALLER_STACK()))
        return;
    uint32_t step = steps_resolve(trial, zone);
    stack_push(trial, step, begun_handle(NULL), 1, timekeeper_settle(trial));
    timekeeper_allow_hot_path(trial);
}

static NEVER_INLINE void leave_trial_zone(struct recorder *trial)
{
    const struct region_open_zone *zone =
        hot_start_leaving(trial, end_handle(NULL), CALLER_STACK());
    if (zone && hot_finish(trial, hot_close(trial, zone)))
        return;
    stack_close_through(trial, innermost_zone(trial), timekeeper_settle(trial));
    timekeeper_allow_hot_path(trial);
}

/* In the profile's unit. */
static uint64_t trial_time(const struct recorder *trial)
{
    return trial->anchor->clock.kind == CLOCK_KIND_CYCLES ? trial->thread->shared.last_ticks
                                                          : os_now_ns();
}

uint32_t cost_of_zone_ps(struct anchor *anchor)
{
    struct recorder trial = {
        .hot_while = NEVER_HOT, .unforked = anchor->unforked, .anchor = anchor};
    uint64_t best = UINT32_MAX / 1000;
    if (!threads_create_unlisted(&trial))
        return 0;
    for (int batch = 0; batch < COST_BATCHES; batch++) {
        uint64_t start = trial_time(&trial);
        for (int i = 0; i < COST_ZONES_IN_BATCH; i++) {
            enter_trial_zone(&trial, anchor->overflow);
            leave_trial_zone(&trial);
        }
        best = smaller_of(best, trial_time(&trial) - start);
    }
    cycles_close(&trial.cycles.reader);
    return (uint32_t)(best * 1000 / COST_ZONES_IN_BATCH);
}
