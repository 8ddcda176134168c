#include "record/cost.h"

#include "record/fast.h"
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

uint32_t cost_of_zone_ps(struct anchor *anchor)
{
    struct recorder trial = {.pass = PASS_NONE, .unforked = anchor->unforked, .anchor = anchor};
    struct recorder *own = this_recorder;
    uint64_t best_ns = UINT32_MAX / 1000;
    if (!threads_create_unlisted(&trial))
        return 0;
    this_recorder = &trial;
    for (int batch = 0; batch < COST_BATCHES; batch++) {
        uint64_t start_ns = os_now_ns();
        for (int i = 0; i < COST_ZONES_IN_BATCH; i++) {
            enter_trial_zone(anchor->overflow->site);
            leave_trial_zone();
        }
        best_ns = smaller_of(best_ns, os_now_ns() - start_ns);
    }
    this_recorder = own;
    return (uint32_t)(best_ns * 1000 / COST_ZONES_IN_BATCH);
}
