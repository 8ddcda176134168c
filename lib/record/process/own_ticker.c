#include "record/process/own_ticker.h"

#include "record/process/joining.h"

static struct {
    os_thread thread;
    uint32_t pid; /* a forked child has no such thread */
    bool must_stop;
} own_ticker;

static bool needs_own_ticker(const struct anchor *anchor)
{
    if (anchor_is_settled(anchor))
        return anchor->clock.kind == CLOCK_KIND_TICK && !anchor->outside_ticker;
    /* A copy, because a plan made this early would miss a later change of cores. */
    struct clock clock = {.kind = CLOCK_KIND_OS};
    bool may_tick = anchor->settings.clock == CLOCK_KIND_TICK || !anchor->counter_is_usable;
    return may_tick && !os_environment(TICK_PAGE_VARIABLE) &&
           clock_obtainable(&clock, anchor->settings.clock, false) == CLOCK_KIND_TICK;
}

static void *run_own_ticker(void *argument)
{
    enum { TICKS_BETWEEN_CHECKS = 1024 };
    struct anchor *anchor = argument;
    os_sharpen_sleeps();
    for (uint32_t turn = 1; !load_acquire(&own_ticker.must_stop); turn++) {
        /* A process ends with its last thread, and this one must not keep it alive. */
        if (turn % TICKS_BETWEEN_CHECKS == 0 && os_is_last_thread())
            break;
        if (!anchor_has_profile(anchor))
            os_sleep_ns(TICK_PERIOD_NS);
        else if (needs_own_ticker(anchor))
            tick_once(&region_live(&anchor->region)->tick_ns,
                      &region_header(&anchor->region)->ticker);
        else
            break;
    }
    return NULL;
}

void own_ticker_start(struct anchor *anchor)
{
    bool *runs = &anchor->unforked->ticker_runs;
    if (load_relaxed(runs) || !needs_own_ticker(anchor) || load_relaxed(&own_ticker.must_stop) ||
        __atomic_exchange_n(runs, true, __ATOMIC_ACQ_REL))
        return;
    if (os_start_thread(&own_ticker.thread, run_own_ticker, anchor))
        store_release(&own_ticker.pid, os_pid());
    else
        os_message("cannot start a thread for the tick clock, so zones will gain no time; use "
                   "`lapse run` or another LAPSE_CLOCK");
}

void own_ticker_stop(struct anchor *anchor)
{
    store_release(&own_ticker.must_stop, true);
    if (load_acquire(&own_ticker.pid) != os_pid())
        return;
    os_join_thread(own_ticker.thread);
    store_release(&anchor->unforked->ticker_runs, false);
    if (anchor_has_profile(anchor))
        anchor_control(anchor, CONTROL_NUDGE);
}
