/* Windows: clocks and sleeping. */
#include "os/windows/win32.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

uint64_t os_now_ns(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart;
    uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * NS_PER_SECOND + ticks % rate * NS_PER_SECOND / rate;
}

uint64_t os_wall_ns(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return win32_date_ns(now);
}

static uint64_t cpu_ns_of(HANDLE thread)
{
    FILETIME created, ended, kernel, user;
    return GetThreadTimes(thread, &created, &ended, &kernel, &user)
               ? win32_span_ns(kernel) + win32_span_ns(user)
               : 0;
}

uint64_t os_thread_cpu_ns(void)
{
    return cpu_ns_of(GetCurrentThread());
}

uint64_t os_other_thread_cpu_ns(uint32_t pid, uint32_t tid)
{
    HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    if (!thread)
        return 0;
    uint64_t ns = GetProcessIdOfThread(thread) == pid ? cpu_ns_of(thread) : 0;
    CloseHandle(thread);
    return ns;
}

bool os_trusts_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    enum { INVARIANT_TSC = 1 << 8 };
    const unsigned power_leaf = 0x80000007;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(power_leaf, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_TSC);
#else
    return false;
#endif
}

void os_sleep_ns(uint64_t ns)
{
    /* Sleep waits for the scheduler's tick, of up to 16 ms. Windows 10 added these timers. */
    enum { HIGH_RESOLUTION = 2 };
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(ns / 100)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)((ns + 999999) / 1000000));
    if (timer)
        CloseHandle(timer);
}

void os_sharpen_sleeps(void)
{
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
}
