/* Linux: clocks and sleeping. */
#include "os/linux/proc.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

static uint64_t read_posix_clock(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t os_now_ns(void)
{
    return read_posix_clock(CLOCK_MONOTONIC);
}

uint64_t os_wall_ns(void)
{
    return read_posix_clock(CLOCK_REALTIME);
}

uint64_t os_thread_cpu_ns(void)
{
    return read_posix_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_other_thread_cpu_ns(uint32_t pid, uint32_t tid)
{
    char path[64];
    char text[80];
    snprintf(path, sizeof path, "/proc/%u/task/%u/schedstat", pid, tid);
    read_system_file(path, text, sizeof text);
    return strtoull(text, NULL, 10);
}

bool os_trusts_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    int access = PR_TSC_ENABLE;
    prctl(PR_GET_TSC, &access);
    if (access != PR_TSC_ENABLE)
        return false;
    /* The kernel tests the counter against other clocks, and stops offering it if it fails. */
    char sources[256];
    if (read_system_file("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                         sources, sizeof sources) == 0)
        return true;
    return strncmp(sources, "tsc ", 4) == 0 || strstr(sources, " tsc ") != NULL;
#else
    return true;
#endif
}

void os_sleep_ns(uint64_t ns)
{
    struct timespec length = {(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    nanosleep(&length, NULL);
}

void os_sharpen_sleeps(void)
{
    prctl(PR_SET_TIMERSLACK, 1UL);
}
