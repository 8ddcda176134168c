/* macOS and FreeBSD: this process and its threads. */
#include "os/arguments.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysctl.h>
#include <sys/time.h>
#include <unistd.h>

#ifdef __APPLE__

#include <crt_externs.h>
#include <mach/mach.h>
#include <sys/random.h>

uint32_t os_tid(void)
{
    return pthread_mach_thread_np(pthread_self());
}

bool os_thread_is_alive(uint32_t tid)
{
    thread_basic_info_data_t facts;
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    kern_return_t result = thread_info(tid, THREAD_BASIC_INFO, (thread_info_t)&facts, &count);
    return result != MACH_SEND_INVALID_DEST && result != KERN_TERMINATED;
}

size_t os_command_line(char *text, size_t size)
{
    return os_pack_arguments(text, size, *_NSGetArgv());
}

#else

#include <pthread_np.h>
#include <sys/thr.h>

uint32_t os_tid(void)
{
    return (uint32_t)pthread_getthreadid_np();
}

bool os_thread_is_alive(uint32_t tid)
{
    return thr_kill((long)tid, 0) == 0 || errno != ESRCH;
}

size_t os_command_line(char *text, size_t size)
{
    const int question[] = {CTL_KERN, KERN_PROC, KERN_PROC_ARGS, getpid()};
    /* ENOMEM says that they were cut. */
    if ((sysctl(question, COUNT_OF(question), text, &size, NULL, 0) != 0 && errno != ENOMEM) ||
        size == 0)
        return 0;
    text[size - 1] = '\0';
    return size;
}

#endif

bool os_is_main_thread(void)
{
    return pthread_main_np() == 1;
}

/* There is no cheap way to tell, so the tick clock's thread runs until exit is called. */
bool os_is_last_thread(void)
{
    return false;
}

void os_thread_name(char *name, size_t size)
{
    if (pthread_getname_np(pthread_self(), name, size) != 0 || name[0] == '\0')
        snprintf(name, size, "%s", getprogname());
}

bool posix_fill_random(void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0;
}

uint64_t os_boot_id(void)
{
    struct timeval boot = {0, 0};
    size_t size = sizeof boot;
    sysctlbyname("kern.boottime", &boot, &size, NULL, 0);
    return (uint64_t)boot.tv_sec << 20 | (uint64_t)boot.tv_usec;
}

const char *os_environment(const char *variable)
{
    return issetugid() ? NULL : getenv(variable);
}
