/* POSIX: clocks and sleeping. */
#include "os/posix/posix.h"

#include <time.h>

static uint64_t read_posix_clock(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* On macOS, CLOCK_MONOTONIC moves in whole microseconds. This one also stops during a suspend, as
 * CLOCK_MONOTONIC does on Linux. */
#ifdef __APPLE__
#define STEADY_CLOCK CLOCK_UPTIME_RAW
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

INTERNAL_DEFINITION uint64_t posix_clock_shift_ns;

uint64_t os_now_ns(void)
{
    return read_posix_clock(STEADY_CLOCK) - load_relaxed(&posix_clock_shift_ns);
}

uint64_t os_wall_ns(void)
{
    return read_posix_clock(CLOCK_REALTIME);
}

uint64_t os_thread_cpu_ns(void)
{
    return read_posix_clock(CLOCK_THREAD_CPUTIME_ID);
}

void os_sleep_ns(uint64_t ns)
{
    struct timespec length = {(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    nanosleep(&length, NULL);
}
