#include "clock/cycles.h"

#define NO_CORE (UINT32_MAX - 1)

enum { CYCLES_ATTEMPTS = 4 };

static enum pmu_refusal try_cycles_event(uint32_t event_source)
{
    const struct pmu_page *page = NULL;
    enum pmu_refusal refusal = os_pmu_open(event_source, &page);
    if (refusal != PMU_GRANTED)
        return refusal;
    if (!(page->abilities[0] & PMU_PAGE_ALLOWS_READING))
        refusal = PMU_LOCKED;
    else if (page->counter == 0)
        refusal = PMU_BUSY;
    os_pmu_close(page);
    return refusal;
}

/* Firmware can stop a counter that programs may read. */
static bool core_counter_runs(void)
{
    enum { READINGS = 256 };
    if (!core_counter_is_open())
        return false;
    (void)core_counter_start();
    uintptr_t first = core_counter_read();
    for (int i = 0; i < READINGS; i++)
        if (core_counter_read() != first)
            return true;
    return false;
}

struct cycles_plan cycles_make_plan(void)
{
    struct pmu_survey survey = os_pmu_survey();
    struct cycles_plan plan = {CYCLES_REFUSED, PMU_LOCKED, survey.event_source};
    if (EVENT_COUNTERS_EXIST)
        plan.refusal =
            survey.has_mixed_cores ? PMU_MIXED_CORES : try_cycles_event(survey.event_source);
    if (plan.refusal == PMU_GRANTED) {
        plan.route = CYCLES_BY_EVENT;
    } else if (CORE_COUNTER_BITS > 0 && survey.has_arm_registers) {
        if (os_holds_on_every_core(core_counter_runs))
            plan = (struct cycles_plan){CYCLES_BY_CORE, PMU_GRANTED, 0};
        else if (plan.refusal == PMU_ABSENT)
            plan.refusal = PMU_LOCKED;
    }
    return plan;
}

/* Starts the core's counter if need be, and takes its count as the new base. */
static bool take_core_count(struct cycles *cycles)
{
    for (int attempt = 0; attempt < CYCLES_ATTEMPTS; attempt++) {
        cycles->core = os_current_core();
        if (!core_counter_is_open())
            break;
        cycles->count_shift = core_counter_start();
        cycles->checked_count = core_counter_read();
        if (os_current_core() == cycles->core)
            return true;
    }
    cycles->core = NO_CORE;
    return false;
}

static bool check_core(struct cycles *cycles)
{
    /* 2^32 cycles at 2.8 GHz, which no core with a 32-bit counter exceeds by much. */
    enum { SHORTEST_WRAP_MS = 1500 };
    const struct cycles before = *cycles;
    bool stayed = take_core_count(cycles) && cycles->core == before.core &&
                  cycles->count_shift == before.count_shift;
    uint64_t now = cycles_at_count(&before, cycles->checked_count);
    /* A 64-bit counter that is behind was reset. */
    stayed &= (int64_t)(now - before.checked_cycles) >= 0;
    cycles->checked_cycles = stayed ? now : before.checked_cycles;
    if (CORE_COUNTER_BITS == 32)
        cycles->checked_ms = os_coarse_ms();
    return stayed &&
           (cycles->checked_ms - before.checked_ms) >> cycles->count_shift < SHORTEST_WRAP_MS;
}

void cycles_open(struct cycles *cycles, const struct cycles_plan *plan)
{
    cycles->route = plan->route;
    cycles->core = NO_CORE;
    cycles->checked_cycles = 0;
    if (plan->route == CYCLES_BY_CORE)
        check_core(cycles);
    else if (plan->route != CYCLES_BY_EVENT ||
             os_pmu_open(plan->event_source, &cycles->page) != PMU_GRANTED)
        cycles->route = CYCLES_REFUSED;
}

void cycles_close(struct cycles *cycles)
{
    if (cycles->route == CYCLES_BY_EVENT)
        os_pmu_close(cycles->page);
    cycles->route = CYCLES_CLOSED;
}

bool cycles_read(struct cycles *cycles, uint64_t *now)
{
    if (cycles->route == CYCLES_BY_EVENT) {
        for (int attempt = 0; attempt < CYCLES_ATTEMPTS; attempt++)
            if (cycles_of_event(cycles->page, now))
                return true;
        /* While the event has no counter, the offset is its whole count. */
        *now = cycles->page->offset;
        return false;
    }
    if (cycles_try_read(cycles, now))
        return true;
    bool is_whole = cycles->route == CYCLES_BY_CORE && check_core(cycles);
    *now = cycles->checked_cycles;
    return is_whole;
}
