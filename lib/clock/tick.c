#include "clock/tick.h"

#include "os/os.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the swap writes through it. */
uint64_t tick_refresh(region_u64 *now_ns)
{
    uint64_t now = os_now_ns();
    uint64_t shown = load_relaxed(now_ns);
    while (shown < now && !compare_and_swap(now_ns, &shown, now))
        continue;
    return now;
}

void tick_once(region_u64 *now_ns, struct region_ticker *ticker)
{
    enum { PERIODS_UNTIL_LATE = 5 };
    uint64_t now = tick_refresh(now_ns);
    uint64_t previous = load_relaxed(&ticker->last_ns);
    uint64_t gap = previous ? now - previous : 0;
    if (previous == 0) {
        store_relaxed(&ticker->period_ns, TICK_PERIOD_NS);
        store_relaxed(&ticker->first_ns, now);
    }
    store_relaxed(&ticker->last_ns, now);
    if (gap > PERIODS_UNTIL_LATE * TICK_PERIOD_NS)
        add_alone(&ticker->late_ns, gap);
    if (gap > load_relaxed(&ticker->longest_gap_ns))
        store_relaxed(&ticker->longest_gap_ns, gap);
    os_sleep_ns(TICK_PERIOD_NS);
}
