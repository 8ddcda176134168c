#include "run/run.h"

#include "cli/output.h"
#include "cli/overwrite.h"
#include "profile/measure.h"
#include "record/rank.h"
#include "run/handed_files.h"
#include "run/keeper.h"
#include "run/progress.h"
#include "run/results.h"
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
        survivors_reap(child);
        if (watch && os_now_ns() - caught_up_ns >= CATCH_UP_MS * UINT64_C(1000000)) {
            watch_catch_up(watch);
            caught_up_ns = os_now_ns();
        }
        progress_update(&progress);
    }
    run->elapsed_ns = os_now_ns() - run->start_ns;
    progress_erase(&progress);
    overwrite_stop_watching();
    run->status = child_exit_status(child);
}

/* A process that left no profile still has a total time and an end. */
static bool add_bare_process(struct run *run, struct profile_process process, struct text command,
                             struct error *error)
{
    struct profile *profile = &run->profile;
    process.facts =
        (struct region_facts){.identity = os_random(),
                              .start_wall_ns = os_wall_ns() - (os_now_ns() - run->start_ns),
                              .ticks_per_second = NS_PER_SECOND,
                              .pid = process.facts.pid,
                              .clock = CLOCK_KIND_OS,
                              .wanted_clock = CLOCK_KIND_OS};
    os_host_name(process.facts.host, sizeof process.facts.host);
    process.elapsed_ticks = run->elapsed_ns;
    process.first_thread = profile->threads.count;
    process.command = profile_add_text(profile, command.bytes, command.length);
    if (process.command != NO_INDEX && measures_add_recorded(&process) &&
        ARRAY_APPEND(profile->processes, process))
        return true;
    profile_free_process(&process);
    return fail_for_memory(error);
}

static bool has_process(const struct profile *profile, uint32_t pid, bool must_be_running)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.pid == pid &&
            (!must_be_running || profile->processes.at[i].state == PROCESS_RUNNING))
            return true;
    return false;
}

/* A wrapper such as a shell is left out, unless its failure is what the user needs to know. */
static bool add_program_if_missing(struct run *run, struct error *error)
{
    int status = run->child.wait_status;
    if (has_process(&run->profile, (uint32_t)run->child.pid, false) ||
        (run->profile.processes.count > 0 && status == 0))
        return true;
    char **last = run->command;
    while (last[1])
        last++;
    /* The arguments lie one after another in memory, each ending in NUL. */
    struct text command = {run->command[0], (size_t)(*last - run->command[0]) + strlen(*last) + 1};
    bool was_killed = WIFSIGNALED(status);
    struct profile_process process = {.facts.pid = (uint32_t)run->child.pid,
                                      .state = was_killed ? PROCESS_KILLED : PROCESS_EXITED,
                                      .end_signal = was_killed ? (uint32_t)WTERMSIG(status) : 0,
                                      .exit_code = was_killed ? 0 : (uint32_t)WEXITSTATUS(status),
                                      .has_exit_code = !was_killed};
    return add_bare_process(run, process, command, error);
}

/* A daemon may not have entered a zone yet, and the profile must still show that it goes on. */
static bool add_unrecorded_survivors(struct run *run, struct error *error)
{
    for (uint32_t i = 0; i < run->survivors.found.count; i++) {
        const struct survivor *survivor = &run->survivors.found.at[i];
        struct profile_process process = {.facts.pid = survivor->pid, .state = PROCESS_RUNNING};
        if (has_process(&run->profile, survivor->pid, false) || !survivor_has_lapse(survivor))
            continue;
        if (!add_bare_process(run, process,
                              (struct text){survivor->name, strlen(survivor->name) + 1}, error))
            return false;
        run->unrecorded++;
    }
    return true;
}

/* One process that wrote over its own profile must not cost the user those of the others. */
static bool read_profiles(struct run *run, struct error *error)
{
    uint32_t unread;
    if (!source_read_folder(run->folder.path, &run->profile, &unread, error))
        return false;
    if (unread == 0)
        return true;
    fail(error, "the figures of %u %s left out. Look for a stray write in the program.", unread,
         unread == 1 ? "process are" : "processes are");
    if (run->profile.processes.count == 0)
        return false;
    run_keep_files(run, error);
    error_print(error);
    run->status = run->status == STATUS_SUCCESS ? STATUS_BAD_INPUT : run->status;
    return true;
}

static bool is_still_recording(const struct run *run)
{
    for (uint32_t i = 0; i < run->profile.processes.count; i++)
        if (run->profile.processes.at[i].state == PROCESS_RUNNING)
            return true;
    return false;
}

/* In memory, the folder is not left behind for a process that may never use it. */
static bool keep_folder_for_survivors(struct run *run)
{
    bool may_record = run->folder.is_in_users_folder || run->engine == ENGINE_CALLGRIND;
    if (!is_still_recording(run) && !(may_record && run->survivors.found.count > 0))
        return false;
    run_folder_keep(&run->folder);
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

    run->start_ns = os_now_ns();
    bool has_run = child_start(child, run->command, error);
    setenv("LAPSE_DIR", run->users_folder, true);
    if (has_run) {
        watch_raise_limit(&watch);
        wait_for_child(run, child, &watch);
        /* Ends are timed as they are seen, so the wait for survivors comes between two looks. */
        watch_note_ends(&watch, child);
        if (survivors_find(&run->survivors, child))
            watch_note_ends(&watch, child);
    }
    bool succeeded = has_run && read_profiles(run, error) && add_program_if_missing(run, error) &&
                     add_unrecorded_survivors(run, error);
    watch_stop(&watch);
    if (keep_folder_for_survivors(run))
        keeper_start(&run->folder, &ticker, &run->survivors);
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
    survivors_find(&run->survivors, &run->child);
    keep_folder_for_survivors(run);
    return valgrind_read(run, &run->child, error);
}

bool run_program(struct run *run, struct error *error)
{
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
    const char *users_folder = getenv("LAPSE_DIR");
    snprintf(run->users_folder, sizeof run->users_folder, "%s", users_folder ? users_folder : "");
    if (!run_folder_create(&run->folder, run->users_folder, error))
        return false;
    survivors_adopt(&run->survivors);
    if (!run_engine(run, error))
        return run_keep_files(run, error);
    for (uint32_t i = 0; i < run->profile.processes.count; i++)
        if (!run->profile.processes.at[i].launch.has_rank)
            rank_from_environment(&run->profile.processes.at[i].launch);
    return true;
}

bool run_keep_files(struct run *run, struct error *error)
{
    const struct error own = *error;
    if (!run_folder_has_profiles(&run->folder))
        return false;
    run_folder_keep(&run->folder);
    return advise(error,
                  "%s%sThe run's files are kept: `lapse report %s` reads them. Delete that folder "
                  "when you are done.",
                  own.advice, own.advice[0] ? " " : "", run->folder.path);
}

bool run_save(struct run *run, const char *path, struct error *error)
{
    return output_save(&run->profile, path, error) || run_keep_files(run, error);
}

bool run_save_in_users_folder(const struct run *run, struct error *error)
{
    char path[PATH_MAX];
    if (!run->users_folder[0])
        return true;
    /* The unrecorded will have files of their own there. */
    struct profile recorded = run->profile;
    recorded.processes.count -= run->unrecorded;
    results_name(path, run->users_folder, &recorded);
    return output_save(&recorded, path, error) ||
           advise(error, "Set LAPSE_DIR to a folder that you can write to, or unset it.");
}

static void tell_of_survivor(const struct run *run, uint32_t pid, const char *name)
{
    struct error note;
    fail(&note, "process %u (%s) is still running.", pid, name);
    if (run->folder.is_kept)
        advise(&note, "Its later work goes to %s, which `lapse report` reads.", run->folder.path);
    else
        advise(&note, "To keep any zones that it enters later, set LAPSE_DIR.");
    error_print(&note);
}

static void tell_of_survivors(const struct run *run)
{
    const struct profile *profile = &run->profile;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_RUNNING)
            tell_of_survivor(run, profile->processes.at[i].facts.pid,
                             profile->texts.at[profile->processes.at[i].command].bytes);
    for (uint32_t i = 0; i < run->survivors.found.count; i++)
        if (!has_process(profile, run->survivors.found.at[i].pid, true))
            tell_of_survivor(run, run->survivors.found.at[i].pid, run->survivors.found.at[i].name);
}

void run_finish(struct run *run)
{
    tell_of_survivors(run);
    if (run->folder.path[0]) {
        run_folder_close(&run->folder);
        run_folder_clear_abandoned();
    }
    survivors_free(&run->survivors);
    profile_free(&run->profile);
    run->unrecorded = 0;
}

void run_reset(struct run *run)
{
    run_finish(run);
    setrlimit(RLIMIT_NOFILE, &run->inherited_file_limit);
    /* Nobody may be reading stderr any more. The SIGPIPE for that is held, and must not be let in.
     */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0, 0});
    child_release_signals(&run->child);
}
