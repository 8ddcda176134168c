#include "run/run.h"

#include "run/watch.h"
#include "source/source.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void wait_for_child(struct child *child, struct watch *watch)
{
    enum { CATCH_UP_MS = 200 };
    uint64_t caught_up_ns = os_now_ns();
    while (!child->has_ended) {
        struct pollfd sources[] = {{watch->events, POLLIN, 0}, {child->signals, POLLIN, 0}};
        poll(sources, COUNT_OF(sources), CATCH_UP_MS);
        if (sources[0].revents)
            watch_handle_events(watch);
        if (sources[1].revents)
            child_handle_signals(child);
        if (os_now_ns() - caught_up_ns >= CATCH_UP_MS * UINT64_C(1000000)) {
            watch_catch_up(watch);
            caught_up_ns = os_now_ns();
        }
    }
}

/* A program that left no profile still has a total time and an end. */
static bool add_bare_process(struct profile *profile, char **command, const struct child *child,
                             uint64_t elapsed_ns, struct error *error)
{
    char **last = command;
    while (last[1])
        last++;
    bool was_killed = WIFSIGNALED(child->wait_status);
    struct profile_process process = {
        .facts = {.identity = os_random(),
                  .start_wall_ns = os_wall_ns() - elapsed_ns,
                  .ticks_per_second = NS_PER_SECOND,
                  .pid = (uint32_t)child->pid,
                  .clock = CLOCK_KIND_OS,
                  .wanted_clock = CLOCK_KIND_OS},
        .elapsed_ticks = elapsed_ns,
        .first_thread = profile->threads.count,
        /* The arguments lie one after another in memory, each ending in NUL. */
        .command =
            profile_add_text(profile, command[0], (size_t)(*last - command[0]) + strlen(*last) + 1),
        .state = was_killed ? PROCESS_KILLED : PROCESS_EXITED,
        .end_signal = was_killed ? (uint32_t)WTERMSIG(child->wait_status) : 0,
    };
    os_host_name(process.facts.host, sizeof process.facts.host);
    return (process.command != NO_INDEX && ARRAY_APPEND(profile->processes, process)) ||
           fail_for_memory(error);
}

/* A wrapper such as a shell is left out, unless its death is what the user needs to know. */
static bool needs_bare_process(const struct profile *profile, const struct child *child)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.pid == (uint32_t)child->pid)
            return false;
    return profile->processes.count == 0 || WIFSIGNALED(child->wait_status);
}

bool run_program(char **command, const char *clock, struct run_folder *folder,
                 struct profile *profile, int *status, struct error *error)
{
    struct child child;
    struct ticker ticker;
    struct watch watch;
    child_hold_signals(&child);
    if (!run_folder_create(folder, error))
        return false;
    ticker_create(&ticker, folder);
    watch_start(&watch, folder, &ticker);
    setenv("LAPSE_DIR", folder->path, true);
    if (clock)
        setenv("LAPSE_CLOCK", clock, true);
    if (ticker.page)
        setenv(TICK_PAGE_VARIABLE, ticker.path, true);

    uint64_t start_ns = os_now_ns();
    bool has_run = child_start(&child, command, error);
    if (has_run) {
        watch_raise_limit(&watch);
        wait_for_child(&child, &watch);
        *status = child_exit_status(&child);
    }
    uint64_t elapsed_ns = os_now_ns() - start_ns;
    if (has_run)
        watch_note_ends(&watch, &child);
    bool succeeded = has_run && source_read_folder(folder->path, profile, error) &&
                     (!needs_bare_process(profile, &child) ||
                      add_bare_process(profile, command, &child, elapsed_ns, error));
    watch_stop(&watch);
    ticker_destroy(&ticker);
    return succeeded;
}
