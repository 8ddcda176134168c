#include "sample/waits/wait_cause.h"

#include <linux/futex.h>
#include <linux/major.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

/* These depend on their arguments. */
enum { BY_DESCRIPTOR = WAIT_KINDS, BY_POLLED, BY_SELECTED, BY_FUTEX };

static const struct {
    short number;
    uint8_t kind;
} system_calls[] = {
    {SYS_futex, BY_FUTEX},
    {SYS_read, BY_DESCRIPTOR},
    {SYS_write, BY_DESCRIPTOR},
    {SYS_readv, BY_DESCRIPTOR},
    {SYS_writev, BY_DESCRIPTOR},
    {SYS_sendfile, BY_DESCRIPTOR},
    {SYS_splice, BY_DESCRIPTOR},
    {SYS_ioctl, BY_DESCRIPTOR},
    {SYS_ppoll, BY_POLLED},
    {SYS_pselect6, BY_SELECTED},
    {SYS_epoll_pwait, WAIT_EVENTS},
    {SYS_io_getevents, WAIT_FILE},
    {SYS_nanosleep, WAIT_SLEEP},
    {SYS_clock_nanosleep, WAIT_SLEEP},
    {SYS_recvfrom, WAIT_NETWORK},
    {SYS_recvmsg, WAIT_NETWORK},
    {SYS_recvmmsg, WAIT_NETWORK},
    {SYS_sendto, WAIT_NETWORK},
    {SYS_sendmsg, WAIT_NETWORK},
    {SYS_sendmmsg, WAIT_NETWORK},
    {SYS_connect, WAIT_NETWORK},
    {SYS_accept, WAIT_CONNECTION},
    {SYS_accept4, WAIT_CONNECTION},
    {SYS_wait4, WAIT_CHILD},
    {SYS_waitid, WAIT_CHILD},
    {SYS_clone, WAIT_CHILD},
    {SYS_rt_sigsuspend, WAIT_SIGNAL},
    {SYS_rt_sigtimedwait, WAIT_SIGNAL},
    {SYS_semtimedop, WAIT_CONDITION},
    {SYS_msgrcv, WAIT_CONDITION},
    {SYS_mq_timedreceive, WAIT_CONDITION},
    {SYS_openat, WAIT_FILE},
    {SYS_close, WAIT_FILE},
    {SYS_pread64, WAIT_FILE},
    {SYS_pwrite64, WAIT_FILE},
    {SYS_preadv, WAIT_FILE},
    {SYS_pwritev, WAIT_FILE},
    {SYS_fsync, WAIT_FILE},
    {SYS_fdatasync, WAIT_FILE},
    {SYS_msync, WAIT_FILE},
    {SYS_sync, WAIT_FILE},
    {SYS_syncfs, WAIT_FILE},
    {SYS_flock, WAIT_FILE},
    {SYS_fcntl, WAIT_FILE},
    {SYS_ftruncate, WAIT_FILE},
    {SYS_fallocate, WAIT_FILE},
    {SYS_getdents64, WAIT_FILE},
    {SYS_statx, WAIT_FILE},
    {SYS_unlinkat, WAIT_FILE},
    {SYS_renameat2, WAIT_FILE},
    {SYS_copy_file_range, WAIT_FILE},
#ifdef SYS_clone3
    {SYS_clone3, WAIT_CHILD},
    {SYS_io_uring_enter, WAIT_EVENTS},
#endif
#ifdef SYS_epoll_pwait2
    {SYS_epoll_pwait2, WAIT_EVENTS},
#endif
#ifdef __x86_64__
    {SYS_poll, BY_POLLED},
    {SYS_select, BY_SELECTED},
    {SYS_epoll_wait, WAIT_EVENTS},
    {SYS_pause, WAIT_SIGNAL},
    {SYS_vfork, WAIT_CHILD},
    {SYS_open, WAIT_FILE},
    {SYS_newfstatat, WAIT_FILE},
    {SYS_unlink, WAIT_FILE},
    {SYS_rename, WAIT_FILE},
    {SYS_mkdir, WAIT_FILE},
#endif
};

static enum wait_kind kind_of_descriptor(const struct process_memory *memory, uint64_t descriptor)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%u/fd/%d", memory->tid, (int)descriptor);
    if (stat(path, &file) != 0)
        return WAIT_OTHER;
    unsigned device = S_ISCHR(file.st_mode) ? major(file.st_rdev) : 0;
    if (device == TTY_MAJOR || device == TTYAUX_MAJOR ||
        device - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT)
        return WAIT_TERMINAL;
    /* An eventfd, timerfd or the like has no type. */
    return S_ISSOCK(file.st_mode)         ? WAIT_NETWORK
           : S_ISFIFO(file.st_mode)       ? WAIT_PIPE
           : (file.st_mode & S_IFMT) == 0 ? WAIT_EVENTS
                                          : WAIT_FILE;
}

/* To poll one descriptor is to read it with a timeout. */
static enum wait_kind kind_of_poll(const struct process_memory *memory, const uint64_t *arguments)
{
    struct pollfd only;
    if (arguments[1] == 1 &&
        process_memory_read(memory, arguments[0], &only, sizeof only) == sizeof only)
        return kind_of_descriptor(memory, (uint64_t)only.fd);
    return arguments[1] == 0 ? WAIT_SLEEP : WAIT_EVENTS;
}

/* Only libc's own few frames are looked at. */
static bool is_inside(const struct unwinder *unwinder, const char *part_of_name)
{
    enum { MOST_FRAMES = 5 };
    const struct modules *modules = unwinder->modules;
    const struct profile *names = modules->builder->profile;
    for (uint32_t i = 0; i < smaller_of(unwinder->stack.points.count, MOST_FRAMES); i++) {
        uint32_t zone = modules->points.at[unwinder->stack.points.at[i]].zone;
        if (strstr(profile_zone_name(names, zone).bytes, part_of_name) &&
            call_site_is_plumbing(names, zone))
            return true;
    }
    return false;
}

/* A read-write lock has a word for each kind of waiter, at 0, 8 and 12. */
static uint64_t start_of_rwlock(uint64_t word, uint32_t expected)
{
    enum { HIGHEST_PHASE = 3 };
    return expected > HIGHEST_PHASE ? word : word - 8 - word % 8;
}

/*
 * A stripped program may have no names to go by. But libc's locks wait while their word is 2, and a
 * join waits while its word holds a tid. A program's own futex, through syscall(), may be anything.
 */
static struct wait_cause cause_of_futex(const struct blocked_call *call,
                                        const struct unwinder *unwinder)
{
    enum { CONTENDED = 2, LOCK_PI2 = 13 };
    const uint64_t word = call->arguments[0];
    const uint32_t operation = (uint32_t)call->arguments[1];
    const uint32_t command = operation & (uint32_t)FUTEX_CMD_MASK;
    const uint32_t expected = (uint32_t)call->arguments[2];
    struct wait_cause cause = {WAIT_CONDITION, .has_timeout = call->arguments[3] != 0};
    bool is_plain = command == FUTEX_WAIT;
    if (is_inside(unwinder, "pthread_rwlock_")) {
        cause.kind = WAIT_LOCK;
        cause.lock = start_of_rwlock(word, expected);
    } else if (command == FUTEX_LOCK_PI || command == LOCK_PI2 ||
               is_inside(unwinder, "pthread_mutex_") ||
               (expected == CONTENDED && is_plain && !is_inside(unwinder, "pthread_barrier_") &&
                !is_inside(unwinder, "syscall"))) {
        cause.kind = WAIT_LOCK;
        cause.lock = word;
        cause.may_be_mutex = true;
    } else if (!is_plain && !(operation & FUTEX_PRIVATE_FLAG) && expected != 0 &&
               !is_inside(unwinder, "pthread_cond_") && !is_inside(unwinder, "syscall")) {
        cause.kind = WAIT_THREAD;
        cause.joined_tid = expected;
    }
    return cause;
}

struct wait_cause wait_cause_find(const struct blocked_call *call, const struct unwinder *unwinder)
{
    const struct process_memory *memory = &unwinder->walker.code.memory;
    unsigned kind = WAIT_OTHER;
    /* A 32-bit program numbers its calls in another way. */
    for (size_t i = 0; call->stack_pointer > UINT32_MAX && i < COUNT_OF(system_calls); i++)
        kind = system_calls[i].number == call->number ? system_calls[i].kind : kind;
    /* After a stop, a sleep goes on under another number. */
    if (call->number == SYS_restart_syscall)
        kind = is_inside(unwinder, "sleep")  ? WAIT_SLEEP
               : is_inside(unwinder, "poll") ? BY_POLLED
                                             : BY_FUTEX;
    switch (kind) {
    case BY_FUTEX:
        return cause_of_futex(call, unwinder);
    case BY_DESCRIPTOR:
        return (struct wait_cause){.kind = kind_of_descriptor(memory, call->arguments[0])};
    case BY_POLLED:
        return (struct wait_cause){.kind = kind_of_poll(memory, call->arguments)};
    case BY_SELECTED:
        return (struct wait_cause){.kind = (int)call->arguments[0] == 0 ? WAIT_SLEEP : WAIT_EVENTS};
    default:
        return (struct wait_cause){.kind = (enum wait_kind)kind};
    }
}
