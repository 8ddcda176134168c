/* Linux: what the kernel says of clocks. */
#include "os/linux/proc.h"
#include "os/posix/posix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

/* The file describes the namespace of new children, which the process itself may not be in. */
static bool shares_clocks_with_children(void)
{
    struct stat own, childrens;
    return stat("/proc/self/ns/time", &own) == 0 &&
           stat("/proc/self/ns/time_for_children", &childrens) == 0 &&
           own.st_ino == childrens.st_ino;
}

void os_learn_clock_shift(void)
{
    char text[128];
    read_system_file("/proc/self/timens_offsets", text, sizeof text);
    char *field = strstr(text, "monotonic");
    if (!field)
        return;
    uint64_t seconds = (uint64_t)strtoll(field + strlen("monotonic"), &field, 10);
    uint64_t shift_ns = seconds * NS_PER_SECOND + strtoull(field, NULL, 10);
    if (shift_ns != posix_clock_shift_ns && shares_clocks_with_children())
        store_relaxed(&posix_clock_shift_ns, shift_ns);
}

uint64_t os_other_thread_cpu_ns(uint32_t pid, uint32_t tid)
{
    /* The kernel's number for a thread's CPU clock holds even where /proc is another's. */
    enum { THREAD_SCHEDULER_CLOCK = 6 };
    struct timespec used = {0, 0};
    if (pid == os_pid()) {
        clock_gettime((clockid_t)(~tid << 3 | THREAD_SCHEDULER_CLOCK), &used);
        return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
    }
    char path[64];
    char text[80];
    snprintf(path, sizeof path, "/proc/%u/task/%u/schedstat", pid, tid);
    read_system_file(path, text, sizeof text);
    return strtoull(text, NULL, 10);
}

void os_sharpen_sleeps(void)
{
    prctl(PR_SET_TIMERSLACK, 1UL);
}

#if defined(__x86_64__) || defined(__i386__) || defined(__arm__)
/* The kernel stops offering a source that fails its checks. Without a list, it is believed. */
static bool kernel_offers_clock(const char *spaced_name)
{
    char sources[256] = " ";
    return read_system_file("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                            sources + 1, sizeof sources - 1) == 0 ||
           strstr(sources, spaced_name) != NULL;
}
#endif

bool os_trusts_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    int access = PR_TSC_ENABLE;
    prctl(PR_GET_TSC, &access);
    return access == PR_TSC_ENABLE && kernel_offers_clock(" tsc ");
#elif defined(__arm__)
    /*
     * Nothing says outright that CNTVCT is open to programs. The event stream shows that the kernel
     * drives the generic timer, and every kernel that is new enough to have a vDSO then opens it.
     * Where firmware has left the timer alone, each core's count has an offset of its own.
     */
    enum { HAS_EVENT_STREAM = 1 << 21 };
    return (getauxval(AT_HWCAP) & HAS_EVENT_STREAM) && getauxval(AT_SYSINFO_EHDR) &&
           kernel_offers_clock(" arch_sys_counter ") &&
           access("/proc/device-tree/timer/arm,cpu-registers-not-fw-configured", F_OK) != 0;
#else
    /* On AArch64 the kernel opens CNTVCT_EL0, or answers for it on a CPU with an erratum. */
    return true;
#endif
}
