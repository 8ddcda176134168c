/* Linked with --wrap=syscall, this prints the type and the config of each event that is opened. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>

long __real_syscall(long number, ...);

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    const struct perf_event_attr *event = (const struct perf_event_attr *)a;
    if (number == SYS_perf_event_open)
        printf("%u:%#llx\n", event->type, (unsigned long long)event->config);
    return __real_syscall(number, a, b, c, d, e, f);
}
