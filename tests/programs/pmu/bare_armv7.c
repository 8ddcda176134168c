/*
 * Runs clock/cycles.c in user mode on an emulated Cortex-A15 with no OS, and stands in for the
 * kernel. The emulator counts one cycle for each instruction. It prints a line for each fact.
 */
#include "clock/cycles.h"

#if defined(__arm__)

__asm__(".arm\n"
        ".global _start\n"
        "_start: ldr r0, =vectors\n"
        "    mcr p15, 0, r0, c12, c0, 0\n"
        "    cps #0x10\n"
        "    ldr sp, =0x41000000\n"
        "    b run_checks\n"
        ".ltorg\n"
        ".balign 32\n"
        "vectors: b .\n"
        "    b trapped\n"
        /* A system call sets the user's permissions to r0. */
        "    mcr p15, 0, r0, c9, c14, 0\n"
        "    movs pc, lr\n"
        "trapped: ldr sp, =0x41100000\n"
        "    b report_trap\n"
        ".ltorg\n");

enum { SLACK = 1000, DIVIDED_AND_RUNNING = 9 };

static uint32_t core;
static uint32_t core_questions;
static uint32_t coarse_ms;

struct pmu_survey os_pmu_survey(void)
{
    return (struct pmu_survey){.has_arm_registers = true};
}

enum pmu_refusal os_pmu_open(uint32_t event_source, const struct pmu_page **page)
{
    return PMU_ABSENT;
}

void os_pmu_close(const struct pmu_page *page)
{
}

bool os_holds_on_every_core(bool (*test)(void))
{
    return test();
}

uint32_t os_current_core(void)
{
    core_questions++;
    return core;
}

uint32_t os_coarse_ms(void)
{
    return coarse_ms;
}

static void ask_emulator(uint32_t request, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = request;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("svc 0x123456" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const char *text)
{
    ask_emulator(4, (uintptr_t)text);
}

static void stop(void)
{
    ask_emulator(0x18, 0x20026);
}

void report_trap(void)
{
    print("FAILED: an instruction trapped\n");
    stop();
}

static void permit(uint32_t permissions)
{
    register uint32_t r0 __asm__("r0") = permissions;
    __asm__ volatile("svc 0" : : "r"(r0) : "memory");
}

static void check(bool holds, const char *fact)
{
    print(holds ? "ok: " : "FAILED: ");
    print(fact);
    print("\n");
}

static void spend(uint32_t cycles)
{
    __asm__ volatile("1: subs %0, #2\n\tbgt 1b" : "+r"(cycles) : : "cc");
}

static bool counts_about(struct cycles *cycles, uint32_t spent)
{
    uint64_t before;
    uint64_t after;
    cycles_read(cycles, &before);
    spend(spent);
    return cycles_read(cycles, &after) && after - before >= spent - 64 &&
           after - before < spent + SLACK;
}

static void open_at(struct cycles *cycles, uint32_t count)
{
    struct cycles_plan plan = cycles_make_plan();
    PMU_WRITE(PMCCNTR, count);
    cycles_open(cycles, &plan);
}

static bool wraps_within(struct cycles *cycles, uint32_t spent)
{
    open_at(cycles, 0 - spent / 2);
    return counts_about(cycles, spent) && core_counter_read() < spent;
}

void run_checks(void)
{
    static struct cycles cycles;
    uint64_t before;
    uint64_t after;
    struct cycles_plan plan = cycles_make_plan();
    check(plan.route == CYCLES_REFUSED && plan.refusal == PMU_ARM32_LOCKED, "a lock is seen");
    permit(1);
    check(cycles_make_plan().route == CYCLES_BY_CORE, "an open counter is seen");
    open_at(&cycles, 0);
    check(counts_about(&cycles, 50000), "a stopped counter is started");
    core_questions = 0;
    check(counts_about(&cycles, 50000) && core_questions == 0, "a short step asks the OS nothing");
    check(wraps_within(&cycles, 50000), "a short step spans the wrap");
    check(wraps_within(&cycles, 3000000), "a long step spans the wrap");

    open_at(&cycles, 0);
    bool is_whole = true;
    for (uint32_t step = 1; step <= 5; step++) {
        PMU_WRITE(PMCCNTR, step * 0xc0000000);
        is_whole &= cycles_read(&cycles, &after);
    }
    check(is_whole && after + SLACK - 5 * UINT64_C(0xc0000000) < 2 * SLACK,
          "the count grows past 32 bits");
    coarse_ms += 5000;
    spend(300000);
    check(!cycles_read(&cycles, &before), "a step that could hide a wrap is reported");

    core++;
    PMU_WRITE(PMCCNTR, 0x12345678);
    check(!cycles_read(&cycles, &after) && after == before, "a move adds no cycles");
    check(counts_about(&cycles, 400000), "the new core is counted");
    permit(0);
    check(!cycles_read(&cycles, &after), "a core that has become locked is not read");
    permit(1);

    PMU_WRITE(PMCR, DIVIDED_AND_RUNNING);
    open_at(&cycles, 0 - 1000);
    check(counts_about(&cycles, 640000) && core_counter_read() < 10000,
          "a divided counter is scaled, across the wrap");
    stop();
}

#endif
