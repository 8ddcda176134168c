/*
 * Each CPU's PMU registers. The `core_` functions are for a PMU that the kernel has opened to
 * programs and otherwise leaves alone; `event_counter_read` is for one that the kernel manages.
 */
#ifndef LAPSE_CLOCK_CYCLES_REGISTERS_H
#define LAPSE_CLOCK_CYCLES_REGISTERS_H

#include "os/pmu.h"

#if defined(__aarch64__)

#define CORE_COUNTER_BITS 64
#define EVENT_COUNTERS_EXIST true
#define PMU_LOCKED PMU_ARM64_LOCKED

#define PMUSERENR "pmuserenr_el0"
#define PMCR "pmcr_el0"
#define PMCNTENSET "pmcntenset_el0"
#define PMCCNTR "pmccntr_el0"
#define PMU_READ(name, value) __asm__ volatile("mrs %0, " name : "=r"(value))
#define PMU_WRITE(name, value) __asm__ volatile("msr " name ", %0\n\tisb" : : "r"(value))

/* The register is part of the instruction. Selecting it at run time would not survive a switch. */
#define EVENT_COUNTER_CASE(number)                                                                 \
    case number:                                                                                   \
        PMU_READ("pmevcntr" #number "_el0", value);                                                \
        break;
#define EVENT_COUNTER_CASES(a, b, c, d, e)                                                         \
    EVENT_COUNTER_CASE(a)                                                                          \
    EVENT_COUNTER_CASE(b) EVENT_COUNTER_CASE(c) EVENT_COUNTER_CASE(d) EVENT_COUNTER_CASE(e)

static inline uint64_t event_counter_read(uint32_t number)
{
    uint64_t value;
    switch (number) {
        EVENT_COUNTER_CASES(0, 1, 2, 3, 4)
        EVENT_COUNTER_CASES(5, 6, 7, 8, 9)
        EVENT_COUNTER_CASES(10, 11, 12, 13, 14)
        EVENT_COUNTER_CASES(15, 16, 17, 18, 19)
        EVENT_COUNTER_CASES(20, 21, 22, 23, 24)
        EVENT_COUNTER_CASES(25, 26, 27, 28, 29)
        EVENT_COUNTER_CASE(30)
    default:
        PMU_READ(PMCCNTR, value);
    }
    return value;
}

#elif defined(__arm__) && __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE != 'M'

#define CORE_COUNTER_BITS 32
#define PMU_LOCKED PMU_ARM32_LOCKED

#define PMUSERENR "c9, c14, 0"
#define PMCR "c9, c12, 0"
#define PMCNTENSET "c9, c12, 1"
#define PMCCNTR "c9, c13, 0"
#define PMU_READ(name, value) __asm__ volatile("mrc p15, 0, %0, " name : "=r"(value))
#define PMU_WRITE(name, value) __asm__ volatile("mcr p15, 0, %0, " name "\n\tisb" : : "r"(value))

#elif defined(__x86_64__) || defined(__i386__)

#define EVENT_COUNTERS_EXIST true
#define PMU_LOCKED PMU_RDPMC_FORBIDDEN

static ALWAYS_INLINE uint64_t event_counter_read(uint32_t number)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t)high << 32 | low;
}

#else

#define PMU_LOCKED PMU_UNSUPPORTED

#endif

#ifndef EVENT_COUNTERS_EXIST
#define EVENT_COUNTERS_EXIST false
#define event_counter_read(number) ((void)(number), UINT64_C(0))
#endif

#ifdef CORE_COUNTER_BITS

/* PMUSERENR can be read in any mode. The others trap unless its lowest bit is set. */
static ALWAYS_INLINE bool core_counter_is_open(void)
{
    uintptr_t permissions;
    PMU_READ(PMUSERENR, permissions);
    return (permissions & 1) != 0;
}

static ALWAYS_INLINE uintptr_t core_counter_read(void)
{
    uintptr_t count;
    PMU_READ(PMCCNTR, count);
    return count;
}

/* Others may use it too, so it is never reset. Returns log2 of the cycles in one count. */
static inline uint32_t core_counter_start(void)
{
    enum { RUNS = 1, DIVIDES_BY_64 = 8, IS_LONG = 64 };
    const uintptr_t cycle_counter = (uintptr_t)1 << 31;
    uintptr_t control;
    uintptr_t running;
    PMU_READ(PMCR, control);
    PMU_READ(PMCNTENSET, running);
    if (!(control & RUNS))
        PMU_WRITE(PMCR, control | RUNS);
    if (!(running & cycle_counter))
        PMU_WRITE(PMCNTENSET, cycle_counter);
    /* ARMv8 ignores the divider while the counter is set to overflow at 64 bits. */
    return (control & (DIVIDES_BY_64 | IS_LONG)) == DIVIDES_BY_64 ? 6 : 0;
}

#else

#define CORE_COUNTER_BITS 0

static inline bool core_counter_is_open(void)
{
    return false;
}

#define core_counter_read() ((uintptr_t)0)
#define core_counter_start() 0u

#endif
#endif
