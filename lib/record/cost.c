#include "record/cost.h"

#include "record/clones.h"
#include "record/fast_zones.h"
#include "record/threads.h"

enum { COST_BATCHES = 4, COST_ZONES_IN_BATCH = 48 };

static NEVER_INLINE void enter_trial_zone(lapse_site *site)
{
    record_begin(site, CALLER_STACK());
}

static NEVER_INLINE void leave_trial_zone(void)
{
    record_end(NULL, 0, CALLER_STACK());
}

/* In the profile's unit. */
static uint64_t trial_time(const struct recorder *trial)
{
    return trial->anchor->clock.kind == CLOCK_KIND_CYCLES ? trial->thread->shared.last_ticks
                                                          : os_now_ns();
}

uint32_t cost_of_zone_ps(struct anchor *anchor)
{
    struct recorder trial = {.pass = PASS_NONE, .unforked = anchor->unforked, .anchor = anchor};
    struct recorder *own = this_recorder;
    uint64_t best = UINT32_MAX / 1000;
    /* A clone would find the trial's recorder in the place of the thread's. */
    if (clones_are_running(own) || !threads_create_unlisted(&trial))
        return 0;
    this_recorder = &trial;
    for (int batch = 0; batch < COST_BATCHES; batch++) {
        uint64_t start = trial_time(&trial);
        for (int i = 0; i < COST_ZONES_IN_BATCH; i++) {
            enter_trial_zone(anchor->overflow->site);
            leave_trial_zone();
        }
        best = smaller_of(best, trial_time(&trial) - start);
    }
    this_recorder = own;
    cycles_close(&trial.cycles);
    return (uint32_t)(best * 1000 / COST_ZONES_IN_BATCH);
}
