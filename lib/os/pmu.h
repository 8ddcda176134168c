/* What the `cycles` clock asks of a system. The rules of os.h apply. Only Linux offers any of it.
 */
#ifndef LAPSE_OS_PMU_H
#define LAPSE_OS_PMU_H

#include "os/compiler.h"

/* Why cycles cannot be counted. Profiles store these, so new ones go last. */
enum pmu_refusal {
    PMU_GRANTED,
    PMU_UNSUPPORTED,
    PMU_ABSENT,
    PMU_EVENTS_FORBIDDEN,
    PMU_RDPMC_FORBIDDEN,
    PMU_ARM64_LOCKED,
    PMU_ARM32_LOCKED,
    PMU_MIXED_CORES,
    PMU_BUSY,
    PMU_REFUSALS
};

/* The start of the page where the kernel says how to read one thread's event. */
struct pmu_page {
    uint32_t versions[2];
    uint32_t changes; /* differs after the thread was switched out or moved */
    uint32_t counter; /* the hardware's number plus 1, or 0 while the event has none */
    uint64_t offset;
    uint64_t times[2];
    uint32_t abilities[2];
    uint16_t counter_bits;
};

#define PMU_PAGE_ALLOWS_READING 4u

struct pmu_survey {
    bool has_arm_registers; /* otherwise even asking the CPU for its permission may trap */
    bool has_mixed_cores;   /* the thread may run on cores with different PMUs */
    uint32_t event_source;  /* which of several PMUs to use, or 0 */
};

#if defined(__linux__) || !__STDC_HOSTED__

INTERNAL struct pmu_survey os_pmu_survey(void);
/* Starts to count this thread's cycles. It keeps no descriptor, and a fork has no such page. */
INTERNAL enum pmu_refusal os_pmu_open(uint32_t event_source, const struct pmu_page **page);
INTERNAL void os_pmu_close(const struct pmu_page *page);
/* Moves this thread over each core that it may use, and then gives it back its freedom. */
INTERNAL bool os_holds_on_every_core(bool (*test)(void));
INTERNAL uint32_t os_current_core(void);
/* The time of the last timer interrupt, which costs no reading of a slow timer. */
INTERNAL uint32_t os_coarse_ms(void);

#else

static inline struct pmu_survey os_pmu_survey(void)
{
    return (struct pmu_survey){false, false, 0};
}

#define os_pmu_open(event_source, page) ((void)(event_source), (void)(page), PMU_UNSUPPORTED)
#define os_pmu_close(page) ((void)(page))
#define os_holds_on_every_core(test) ((void)(test), false)
#define os_current_core() 0u
#define os_coarse_ms() 0u

#endif
#endif
