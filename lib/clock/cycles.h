/*
 * The `cycles` clock: one thread's count of cycles, 64 bits wide. It comes
 * from an event that the kernel keeps for the thread, or else from the bare counter of its core.
 */
#ifndef LAPSE_CLOCK_CYCLES_H
#define LAPSE_CLOCK_CYCLES_H

#include "clock/cycles_registers.h"
#include "os/pmu.h"

enum cycles_route { CYCLES_CLOSED, CYCLES_BY_EVENT, CYCLES_BY_CORE, CYCLES_REFUSED };

/* How the threads of this process may count. */
struct cycles_plan {
    enum cycles_route route;
    enum pmu_refusal refusal;
    uint32_t event_source;
};

/* Only its own thread may read it. Zero is closed. */
struct cycles {
    enum cycles_route route;
    const struct pmu_page *page;
    uint64_t checked_cycles;
    /* The core's counter, as of the last check. */
    uintptr_t checked_count;
    uint32_t count_shift;
    uint32_t core;
    uint32_t checked_ms;
};

/*
 * Asking for the core can be a system call, so it is done only this often. Another core's counter
 * is almost never this close, and if it is, this is also the largest error.
 */
#define CYCLES_BETWEEN_CHECKS ((uintptr_t)1 << 18)

/* Runs no instruction that could trap. */
INTERNAL struct cycles_plan cycles_make_plan(void);
INTERNAL void cycles_open(struct cycles *cycles, const struct cycles_plan *plan);
/* Any thread of the process that opened it may close it. */
INTERNAL void cycles_close(struct cycles *cycles);
/* Returns false if cycles since the last reading may be missing; `now` may then be behind that. */
INTERNAL bool cycles_read(struct cycles *cycles, uint64_t *now);

static ALWAYS_INLINE bool cycles_of_event(const struct pmu_page *page, uint64_t *now)
{
    /* The kernel writes the page only on this thread's core, so the compiler's order is enough. */
    uint32_t changes = load_relaxed(&page->changes);
    signal_fence();
    uint32_t counter = load_relaxed(&page->counter);
    if (UNLIKELY(counter == 0) ||
        UNLIKELY(!(load_relaxed(&page->abilities[0]) & PMU_PAGE_ALLOWS_READING)))
        return false;
    /* The counter runs up to zero from below, and the bits above its width mean nothing. */
    uint64_t bits = event_counter_read(counter - 1);
    signal_fence();
    uint32_t unused_bits = (64u - page->counter_bits) & 63;
    int64_t count = (int64_t)(bits << unused_bits) >> unused_bits;
    *now = page->offset + (uint64_t)count;
    signal_fence();
    return LIKELY(load_relaxed(&page->changes) == changes);
}

static ALWAYS_INLINE uint64_t cycles_at_count(const struct cycles *cycles, uintptr_t count)
{
    /* The subtraction is as wide as the counter, so it spans a wrap. */
    return cycles->checked_cycles +
           ((uint64_t)(uintptr_t)(count - cycles->checked_count) << cycles->count_shift);
}

/* Calls and changes nothing. If it fails, use cycles_read. */
static ALWAYS_INLINE bool cycles_try_read(const struct cycles *cycles, uint64_t *now)
{
    if (EVENT_COUNTERS_EXIST && cycles->route == CYCLES_BY_EVENT)
        return cycles_of_event(cycles->page, now);
    /* A core that has been powered down may wake up locked. */
    if (UNLIKELY(cycles->route != CYCLES_BY_CORE) || UNLIKELY(!core_counter_is_open()))
        return false;
    *now = cycles_at_count(cycles, core_counter_read());
    return LIKELY(*now - cycles->checked_cycles < CYCLES_BETWEEN_CHECKS);
}

#endif
