#include "run/run.h"

#include "cli/output.h"
#include "cli/overwrite.h"
#include "record/rank.h"
#include "run/handed_files.h"
#include "run/progress.h"
#include "run/valgrind.h"
#include "run/watch.h"
#include "source/source.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* `watch` may be NULL. */
static void wait_for_child(struct run *run, struct child *child, struct watch *watch)
{
    enum { CATCH_UP_MS = 200 };
    uint64_t caught_up_ns = os_now_ns();
    struct progress progress = {!run->shows_progress ? NULL
                                : watch              ? "zones"
                                                     : "callgrind",
                                caught_up_ns, 0};
    while (!child->has_ended) {
        struct pollfd sources[] = {{watch ? watch->events : -1, POLLIN, 0},
                                   {child->signals, POLLIN, 0}};
        poll(sources, COUNT_OF(sources), CATCH_UP_MS);
        if (sources[0].revents)
            watch_handle_events(watch);
        if (sources[1].revents)
            child_handle_signals(child);
        if (watch && os_now_ns() - caught_up_ns >= CATCH_UP_MS * UINT64_C(1000000)) {
            watch_catch_up(watch);
            caught_up_ns = os_now_ns();
        }
        progress_update(&progress);
    }
    progress_erase(&progress);
    overwrite_stop_watching();
    run->status = child_exit_status(child);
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

/* One process that wrote over its own profile must not cost the user those of the others. */
static bool read_profiles(struct run *run, struct error *error)
{
    uint32_t unread;
    if (!source_read_folder(run->folder.path, &run->profile, &unread, error))
        return false;
    if (unread == 0)
        return true;
    advise(error, "The figures of %u %s left out. Look for a stray write in the program.", unread,
           unread == 1 ? "process are" : "processes are");
    if (run->profile.processes.count == 0)
        return false;
    error_print(error);
    run->status = run->status == STATUS_SUCCESS ? STATUS_BAD_INPUT : run->status;
    return true;
}

static bool run_with_zones(struct run *run, struct child *child, struct error *error)
{
    struct ticker ticker;
    struct watch watch;
    ticker_create(&ticker, &run->folder);
    watch_start(&watch, &run->folder, &ticker);
    setenv("LAPSE_DIR", run->folder.path, true);
    if (run->clock)
        setenv("LAPSE_CLOCK", run->clock, true);
    if (ticker.page)
        setenv(TICK_PAGE_VARIABLE, ticker.path, true);

    uint64_t start_ns = os_now_ns();
    bool has_run = child_start(child, run->command, error);
    if (has_run) {
        watch_raise_limit(&watch);
        wait_for_child(run, child, &watch);
    }
    uint64_t elapsed_ns = os_now_ns() - start_ns;
    if (has_run)
        watch_note_ends(&watch, child);
    bool succeeded = has_run && read_profiles(run, error) &&
                     (!needs_bare_process(&run->profile, child) ||
                      add_bare_process(&run->profile, run->command, child, elapsed_ns, error));
    watch_stop(&watch);
    ticker_destroy(&ticker);
    return succeeded;
}

static bool run_engine(struct run *run, struct error *error)
{
    if (run->engine == ENGINE_ZONES)
        return run_with_zones(run, &run->child, error);
    if (!valgrind_start(&run->child, run, error))
        return false;
    wait_for_child(run, &run->child, NULL);
    return valgrind_read(run, &run->child, error);
}

bool run_program(struct run *run, struct error *error)
{
    run->folder.descriptor = -1;
    if (run->clock && run->engine == ENGINE_CALLGRIND) {
        fail(error, "the callgrind engine counts instructions, so it has no clock.");
        return advise(error, "Leave out --clock or --engine.");
    }
    handed_files_spare(run->command);
    if (!overwrite_check(NULL, error))
        return false;
    overwrite_start_watching();
    getrlimit(RLIMIT_NOFILE, &run->inherited_file_limit);
    child_hold_signals(&run->child);
    if (!run_folder_create(&run->folder, error) || !run_engine(run, error))
        return false;
    for (uint32_t i = 0; i < run->profile.processes.count; i++)
        if (!run->profile.processes.at[i].launch.has_rank)
            rank_from_environment(&run->profile.processes.at[i].launch);
    return true;
}

bool run_save(struct run *run, const char *path, struct error *error)
{
    if (output_save(&run->profile, path, error))
        return true;
    if (run->profile.threads.count == 0)
        return false;
    run_folder_keep(&run->folder);
    run->folder.descriptor = -1;
    return advise(
        error, "Nothing is lost: `lapse report %s` reads it. Delete that folder when you are done.",
        run->folder.path);
}

void run_finish(struct run *run)
{
    if (run->folder.descriptor >= 0)
        run_folder_remove(&run->folder);
    profile_free(&run->profile);
}

void run_reset(struct run *run)
{
    run_finish(run);
    run->folder.descriptor = -1;
    setrlimit(RLIMIT_NOFILE, &run->inherited_file_limit);
    child_release_signals(&run->child);
}
