#include "sample/waits/blocked.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Descriptors go out from the lowest, so this leaves half of them for binaries and events. */
static bool may_stay_open(int descriptor)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (rlim_t)descriptor < limit.rlim_cur / 2;
}

/* Returns 0 or an errno value. */
static int read_file(struct thread_files *files, size_t which, char *text, size_t size)
{
    static const char *const names[THREAD_FILES] = {"schedstat", "syscall"};
    int descriptor = files->descriptors_plus_one[which] - 1;
    if (descriptor < 0) {
        snprintf(text, size, "/proc/%u/task/%u/%s", files->pid, files->tid, names[which]);
        descriptor = open(text, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            return errno;
        if (may_stay_open(descriptor))
            files->descriptors_plus_one[which] = descriptor + 1;
    }
    ssize_t length = pread(descriptor, text, size - 1, 0);
    int cause = length > 0 ? 0 : length == 0 ? ESRCH : errno;
    text[length > 0 ? length : 0] = '\0';
    if (files->descriptors_plus_one[which] == 0)
        close(descriptor);
    return cause;
}

bool blocked_read_schedule(struct thread_files *files, struct schedule *schedule)
{
    char text[96];
    char *rest = text;
    if (read_file(files, SCHEDULE_FILE, text, sizeof text) != 0)
        return false;
    schedule->run_ns = strtoull(rest, &rest, 10);
    schedule->queued_ns = strtoull(rest, &rest, 10);
    schedule->turns = strtoull(rest, &rest, 10);
    return schedule->turns > 0;
}

/* The line is "running"; or a call's number and arguments, or -1; and then the two registers. */
enum blocked_state blocked_read_call(struct thread_files *files, struct blocked_call *call)
{
    char text[256];
    char *rest = text;
    int cause = read_file(files, CALL_FILE, text, sizeof text);
    if (cause != 0)
        return cause == EPERM || cause == EACCES ? STATE_HIDDEN : STATE_GONE;
    if (text[0] == 'r')
        return STATE_RUNNING;
    *call = (struct blocked_call){.number = strtol(rest, &rest, 10)};
    for (size_t i = 0; call->number >= 0 && i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = strtoull(rest, &rest, 16);
    call->stack_pointer = strtoull(rest, &rest, 16);
    call->next_instruction = strtoull(rest, &rest, 16);
    /* A thread that has ended but not been reaped has no stack. */
    return call->stack_pointer != 0 ? STATE_BLOCKED : STATE_GONE;
}

void blocked_close(struct thread_files *files)
{
    for (size_t i = 0; i < THREAD_FILES; i++) {
        if (files->descriptors_plus_one[i] > 0)
            close(files->descriptors_plus_one[i] - 1);
        files->descriptors_plus_one[i] = 0;
    }
}
