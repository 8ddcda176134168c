#include "view/pmu_advice.h"

struct pmu_advice pmu_advice_for(uint32_t refusal)
{
    static const struct pmu_advice advice[PMU_REFUSALS] = {
        [PMU_GRANTED] = {"the cycle counter could not be used",
                         "`lapse doctor` on that machine says why."},
        [PMU_UNSUPPORTED] = {"lapse cannot count cycles on this system",
                             "That needs Linux on x86, ARMv7 or AArch64."},
        [PMU_ABSENT] = {"the kernel offers no cycle counter",
                        "Give a virtual machine a PMU, or use a kernel with CONFIG_PERF_EVENTS and "
                        "a driver for the PMU."},
        [PMU_EVENTS_FORBIDDEN] = {"the kernel forbids perf_event_open",
                                  "Unlock it with `sysctl kernel.perf_event_paranoid=2`; a "
                                  "container must also allow that call."},
        [PMU_RDPMC_FORBIDDEN] =
            {"the kernel has locked rdpmc",
             "Unlock it by writing 1 to /sys/bus/event_source/devices/cpu*/rdpmc as root."},
        [PMU_ARM64_LOCKED] =
            {"the kernel has locked the cycle counter",
             "Unlock it with `sysctl kernel.perf_user_access=1` (Linux 5.17 or later), or with a "
             "kernel module that sets PMUSERENR_EL0.EN on every core."},
        [PMU_ARM32_LOCKED] =
            {"the cycle counter is locked or missing",
             "Unlock it with a kernel module that sets PMUSERENR.EN on every core."},
        [PMU_MIXED_CORES] = {"the program may run on cores with different PMUs",
                             "Keep it on one kind of core with `taskset -c`."},
        [PMU_BUSY] = {"the kernel had no counter, descriptor or locked page to spare",
                      "Stop other profilers, or raise `ulimit -n` and `ulimit -l`."},
    };
    return advice[refusal < PMU_REFUSALS ? refusal : PMU_GRANTED];
}
