#include "clock/tick.h"

#include "os/os.h"

#define LATE_GAP_NS (5 * TICK_GAP_NS)

/* NOLINTNEXTLINE(readability-non-const-parameter): the swap writes through it. */
static void advance_tick(region_u64 *now_ns, uint64_t to)
{
    uint64_t shown = load_relaxed(now_ns);
    while (shown < to && !compare_and_swap(now_ns, &shown, to))
        continue;
}

void tick_refresh(region_u64 *now_ns)
{
    advance_tick(now_ns, os_now_ns());
}

uint64_t tick_catch_up(uint64_t shown_ns, uint64_t now_ns)
{
    enum { STOPPED_NS = 500 * TICK_PERIOD_NS, PARTS = 8 };
    uint64_t behind = ticks_since(now_ns, shown_ns);
    if (behind <= LATE_GAP_NS || behind > STOPPED_NS)
        return now_ns;
    return shown_ns + larger_of(3 * TICK_GAP_NS, behind / PARTS);
}

void tick_once(region_u64 *now_ns, struct region_ticker *ticker)
{
    uint64_t now = os_now_ns();
    advance_tick(now_ns, tick_catch_up(load_relaxed(now_ns), now));
    uint64_t previous = load_relaxed(&ticker->last_ns);
    uint64_t gap = previous ? now - previous : 0;
    if (previous == 0) {
        store_relaxed(&ticker->period_ns, TICK_GAP_NS);
        store_relaxed(&ticker->first_ns, now);
    }
    store_relaxed(&ticker->last_ns, now);
    if (gap > LATE_GAP_NS)
        add_alone(&ticker->late_ns, gap);
    if (gap > load_relaxed(&ticker->longest_gap_ns))
        store_relaxed(&ticker->longest_gap_ns, gap);
    os_sleep_ns(TICK_PERIOD_NS);
}
