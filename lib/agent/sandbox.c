/*
 * Leaves a process that sets a seccomp filter, which may kill it for one of the agent's system
 * calls. There are two ways to set one, and libseccomp uses both.
 */
#include "agent/system.h"
#include "agent/threads.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 6 };

/* Without a filter, the call only asks what the kernel can do. */
static void leave_before_filter(long number, const long *arguments)
{
    bool is_strict = number == SYS_prctl ? arguments[1] == SECCOMP_MODE_STRICT
                                         : arguments[0] == SECCOMP_SET_MODE_STRICT && !arguments[1];
    bool sets_mode = number == SYS_prctl
                         ? (int)arguments[0] == PR_SET_SECCOMP
                         : number == SYS_seccomp && (int)arguments[0] <= SECCOMP_SET_MODE_FILTER;
    if (sets_mode && (is_strict || arguments[2] != 0))
        threads_give_up();
}

WRAPPER int prctl(int option, ...)
{
    long arguments[MOST_ARGUMENTS - 1] = {option};
    va_list rest;
    va_start(rest, option);
    for (size_t i = 1; i < COUNT_OF(arguments); i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    leave_before_filter(SYS_prctl, arguments);
    return NEXT(prctl)(option, arguments[1], arguments[2], arguments[3], arguments[4]);
}

/* It asks libc for nothing: allocators call it, and dlsym may allocate. */
WRAPPER long syscall(long number, ...)
{
    enum { HIGHEST_ERRNO = 4095 };
    long arguments[MOST_ARGUMENTS];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    leave_before_filter(number, arguments);
    long result = system_call(number, arguments[0], arguments[1], arguments[2], arguments[3],
                              arguments[4], arguments[5]);
    if (result >= 0 || result < -HIGHEST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}
