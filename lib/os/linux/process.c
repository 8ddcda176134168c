/* Linux: who this process is, its threads, and their signals. */
#include "os/linux/proc.h"
#include "os/os.h"
#include "os/sanitizer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

uint32_t os_pid(void)
{
    return (uint32_t)getpid();
}

uint32_t os_tid(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t os_random(void)
{
    uint64_t random = 0;
    syscall(SYS_getrandom, &random, sizeof random, GRND_NONBLOCK);
    /* Early in boot there is no entropy yet. */
    return random ^ (os_wall_ns() * 0x9e3779b97f4a7c15u) ^ os_pid();
}

uint64_t os_boot_id(void)
{
    char text[64];
    return hash_bytes(0, text,
                      read_system_file("/proc/sys/kernel/random/boot_id", text, sizeof text));
}

void os_host_name(char *name, size_t size)
{
    struct utsname system;
    snprintf(name, size, "%.*s", (int)size - 1, uname(&system) == 0 ? system.nodename : "");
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
    return secure_getenv(variable);
}

bool os_absolute_path(const char *path, char absolute[OS_PATH_MAX])
{
    size_t used = 0;
    if (path[0] != '/' && getcwd(absolute, OS_PATH_MAX - 1)) {
        used = strlen(absolute);
        absolute[used++] = '/';
    }
    return (size_t)snprintf(absolute + used, OS_PATH_MAX - used, "%s", path) < OS_PATH_MAX - used;
}

void os_raise_shield(struct os_shield *shield)
{
    sigset_t all;
    sigfillset(&all);
    /* A blocked fault kills, and sandboxes answer system calls from a SIGSYS handler. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    sigdelset(&all, SIGSYS);
    sigdelset(&all, SIGTRAP);
    pthread_sigmask(SIG_BLOCK, &all, &shield->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancel_state);
    hide_from_sanitizer(true);
}

void os_lower_shield(const struct os_shield *shield)
{
    hide_from_sanitizer(false);
    pthread_setcancelstate(shield->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &shield->signals, NULL);
}

bool os_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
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

uintptr_t os_thread_self(void)
{
    return (uintptr_t)pthread_self();
}

bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument)
{
    struct os_shield shield;
    os_raise_shield(&shield);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    os_lower_shield(&shield);
    return started;
}

void os_join_thread(os_thread thread)
{
    if (!pthread_equal(thread, pthread_self()))
        pthread_join(thread, NULL);
}

void os_create_thread_exit_hook(struct os_thread_exit_hook *hook, void (*run)(void *))
{
    /* glibc calls calloc to set any later key, perhaps inside the host's own allocator. */
    enum { KEYS_WITHOUT_MALLOC = 32 };
    if (pthread_key_create(&hook->key, run) != 0)
        return;
    if (hook->key < KEYS_WITHOUT_MALLOC)
        store_release(&hook->exists, true);
    else
        pthread_key_delete(hook->key);
}

void os_arm_thread_exit_hook(const struct os_thread_exit_hook *hook, void *argument)
{
    if (load_acquire(&hook->exists))
        pthread_setspecific(hook->key, argument);
}

void os_delete_thread_exit_hook(struct os_thread_exit_hook *hook)
{
    if (__atomic_exchange_n(&hook->exists, false, __ATOMIC_ACQ_REL))
        pthread_key_delete(hook->key);
}

void os_on_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    pthread_atfork(prepare, parent, child);
}
