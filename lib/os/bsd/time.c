/* macOS and FreeBSD: what the kernel says of clocks. */
#include "os/os.h"

#include <string.h>
#include <sys/sysctl.h>

uint64_t os_other_thread_cpu_ns(uint32_t pid, uint32_t tid)
{
    (void)pid, (void)tid;
    return 0;
}

bool os_trusts_counter(void)
{
#ifdef __APPLE__
    return true;
#elif defined(__arm__)
    return false;
#else
    char source[32] = "";
    size_t size = sizeof source - 1;
    sysctlbyname("kern.timecounter.hardware", source, &size, NULL, 0);
    return strncmp(source, "TSC", strlen("TSC")) == 0 ||
           strcmp(source, "ARM MPCore Timecounter") == 0;
#endif
}

/* These systems have no timer slack that a thread could set. */
void os_sharpen_sleeps(void)
{
}
