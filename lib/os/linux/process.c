/* Linux: this process and its threads. */
#include "os/linux/proc.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>

uint32_t os_tid(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t os_pid_namespace(void)
{
    struct stat namespace;
    return stat("/proc/self/ns/pid", &namespace) == 0 ? namespace.st_ino : 0;
}

bool os_is_main_thread(void)
{
    return os_tid() == os_pid();
}

bool posix_fill_random(void *bytes, size_t size)
{
    return syscall(SYS_getrandom, bytes, size, GRND_NONBLOCK) >= 0;
}

uint64_t os_boot_id(void)
{
    char text[64];
    return hash_bytes(0, text,
                      read_system_file("/proc/sys/kernel/random/boot_id", text, sizeof text));
}

void os_thread_name(char *name, size_t size)
{
    char kernel_name[17] = "";
    prctl(PR_GET_NAME, kernel_name);
    snprintf(name, size, "%s", kernel_name);
}

size_t os_command_line(char *text, size_t size)
{
    size_t length = read_system_file("/proc/self/cmdline", text, size);
    return length > 0 && text[length - 1] != '\0' ? length + 1 : length;
}

const char *os_environment(const char *variable)
{
    return getauxval(AT_SECURE) ? NULL : getenv(variable);
}

bool os_thread_is_alive(uint32_t tid)
{
    return syscall(SYS_tgkill, getpid(), (pid_t)tid, 0) == 0 || errno != ESRCH;
}

/* It opens nothing: a descriptor taken in the background would upset the host's numbering. */
bool os_is_last_thread(void)
{
    /* The folder has two links of its own, one for the ended main thread and one for this. */
    enum { LINKS_WHEN_ALONE = 4 };
    struct stat tasks;
    char target;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == LINKS_WHEN_ALONE &&
           readlink("/proc/self/exe", &target, 1) < 0 && errno == ENOENT;
}
