#include "agent/exec.h"

#include "agent/loaded.h"
#include "agent/preload.h"
#include "agent/records.h"
#include "agent/system.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* Copies, since programs write over their environment to change their title. */
static char agent_path[PATH_MAX], channel_address[96];
static const struct preload preload = {agent_path, channel_address};

/* Every function that starts a program comes down to one of these. */
struct launch {
    enum { BY_EXEC, BY_DESCRIPTOR, BY_FOLDER, BY_SPAWN } way;
    const char *program;
    char *const *arguments;
    bool searches;
    int descriptor, flags;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static struct {
    __typeof__(&execve) execve, execvpe;
    __typeof__(&fexecve) fexecve;
    __typeof__(&posix_spawn) posix_spawn, posix_spawnp;
} next;

/* Ahead of time where possible, because dlsym takes a lock that is not safe after a fork. */
static void find_next_functions(void)
{
    next.execve = NEXT(execve);
    next.execvpe = NEXT(execvpe);
    next.fexecve = NEXT(fexecve);
    next.posix_spawn = NEXT(posix_spawn);
    next.posix_spawnp = NEXT(posix_spawnp);
}

void exec_follow(const char *address)
{
    Dl_info own;
    find_next_functions();
    if (dladdr(agent_path, &own)) {
        copy_text(agent_path, own.dli_fname, sizeof agent_path);
        copy_text(channel_address, address, sizeof channel_address);
    }
}

static int call_libc(const struct launch *launch, char *const *environment)
{
    find_next_functions();
    if (launch->way == BY_SPAWN)
        return (launch->searches ? next.posix_spawnp : next.posix_spawn)(
            launch->child, launch->program, launch->actions, launch->attributes, launch->arguments,
            environment);
    if (launch->way == BY_DESCRIPTOR)
        return next.fexecve(launch->descriptor, launch->arguments, environment);
    if (launch->way == BY_FOLDER)
        return (int)syscall(SYS_execveat, launch->descriptor, launch->program, launch->arguments,
                            environment, launch->flags);
    return (launch->searches ? next.execvpe : next.execve)(launch->program, launch->arguments,
                                                           environment);
}

static enum reach find_reach(const struct launch *launch)
{
    /* The process may have changed its user or its root. */
    if (access(agent_path, R_OK) != 0 || !records_can_connect(channel_address))
        return REACH_FOREIGN;
    return launch->way == BY_EXEC || launch->way == BY_SPAWN
               ? preload_reach(launch->program, launch->searches)
               : reach_of_file_in(launch->descriptor, launch->program);
}

/* `child` is 0 if the calling process is to run it. */
static void tell_program(enum record_kind kind, const struct launch *launch, pid_t child)
{
    struct news_record *record = record_start(kind);
    if (!record)
        return;
    const char *first_word = launch->arguments && launch->arguments[0] ? launch->arguments[0] : "";
    copy_text(record->path, launch->program[0] ? launch->program : first_word, sizeof record->path);
    if (child != 0)
        record->head.pid = record->head.tid = (uint32_t)child;
    record_finish(&record->head);
}

static int start_program(struct launch launch, char *const *environment)
{
    if (!agent_path[0])
        return call_libc(&launch, environment);
    int errno_before = errno;
    pid_t child = 0;
    char *room[preload_room(&preload, environment)];
    enum reach reach = records_are_wanted() ? find_reach(&launch) : REACH_FOREIGN;
    environment =
        (reach == REACH_FOREIGN ? preload_remove : preload_add)(&preload, environment, room);
    if (!launch.child)
        launch.child = &child;
    if (launch.way != BY_SPAWN && reach != REACH_YES)
        tell_program(RECORD_UNREACHABLE, &launch, 0);
    errno = errno_before;
    int result = call_libc(&launch, environment);
    if (launch.way != BY_SPAWN && reach != REACH_YES) {
        tell_program(RECORD_EXEC_FAILED, &launch, 0);
        loaded_tell_again();
    } else if (result == 0 && reach != REACH_YES) {
        tell_program(RECORD_UNREACHABLE, &launch, *launch.child);
    }
    return result;
}

WRAPPER int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start_program((struct launch){.program = path, .arguments = arguments}, environment);
}

WRAPPER int execv(const char *path, char *const arguments[])
{
    return start_program((struct launch){.program = path, .arguments = arguments}, environ);
}

WRAPPER int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return start_program((struct launch){.program = name, .arguments = arguments, .searches = true},
                         environment);
}

WRAPPER int execvp(const char *name, char *const arguments[])
{
    return start_program((struct launch){.program = name, .arguments = arguments, .searches = true},
                         environ);
}

WRAPPER int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return start_program((struct launch){BY_DESCRIPTOR, "", arguments, .descriptor = descriptor},
                         environment);
}

WRAPPER int execveat(int folder, const char *path, char *const arguments[],
                     char *const environment[], int flags)
{
    return start_program(
        (struct launch){BY_FOLDER, path, arguments, .descriptor = folder, .flags = flags},
        environment);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libc writes there. */
WRAPPER int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const environment[])
{
    return start_program((struct launch){BY_SPAWN, path, arguments, .child = child,
                                         .actions = actions, .attributes = attributes},
                         environment);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libc writes there. */
WRAPPER int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[],
                         char *const environment[])
{
    return start_program((struct launch){BY_SPAWN, name, arguments, true, .child = child,
                                         .actions = actions, .attributes = attributes},
                         environment);
}

static int start_with_list(struct launch launch, const char *first, va_list rest,
                           bool ends_with_environment)
{
    va_list counted;
    size_t count = 0;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    launch.arguments = arguments;
    return start_program(launch, ends_with_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_LIST_FORM(function, does_search, ends_with_environment)                               \
    WRAPPER int function(const char *name, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = start_with_list((struct launch){.program = name, .searches = does_search},    \
                                     first, rest, ends_with_environment);                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_LIST_FORM(execl, false, false)
WRAP_LIST_FORM(execlp, true, false)
WRAP_LIST_FORM(execle, false, true)
