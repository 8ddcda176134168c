#include "run/run.h"

#include "analysis/processes.h"
#include "cli/output.h"
#include "cli/overwrite.h"
#include "os/os.h"
#include "record/settings/rank.h"
#include "run/handed_files.h"
#include "run/progress.h"
#include "run/results.h"
#include "sample/sampler.h"
#include "source/source.h"
#include "source/traced.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

bool run_start(struct run *run, struct child_gate gate, struct error *error)
{
    run->start_ns = os_now_ns();
    bool has_started = child_start(&run->child, run->command, gate, error);
    /* An engine may have set it for the program. */
    setenv("LAPSE_DIR", run->users_folder, true);
    return has_started;
}

static void attend_to(struct run_watcher *watcher, bool is_readable)
{
    if (is_readable)
        watcher->when_readable(watcher);
    if (watcher->now_and_then &&
        os_now_ns() - watcher->last_ns >= (uint64_t)watcher->patience_ms * 1000000) {
        watcher->now_and_then(watcher);
        watcher->last_ns = os_now_ns();
    }
}

void run_wait(struct run *run, struct run_watcher *watchers, size_t count)
{
    enum { LONGEST_WAIT_MS = 200 };
    struct child *child = &run->child;
    struct progress progress = {run->shows_progress ? run->engine->name : NULL, os_now_ns(), 0};
    while (!child->has_ended) {
        struct pollfd sources[MOST_WATCHERS + 1] = {{child->signals, POLLIN, 0}};
        int wait_ms = LONGEST_WAIT_MS;
        for (size_t i = 0; i < count; i++) {
            sources[1 + i] = (struct pollfd){watchers[i].descriptor, POLLIN, 0};
            if (watchers[i].now_and_then && watchers[i].patience_ms < wait_ms)
                wait_ms = watchers[i].patience_ms;
        }
        poll(sources, 1 + count, wait_ms);
        for (size_t i = 0; i < count; i++)
            attend_to(&watchers[i], sources[1 + i].revents != 0);
        if (sources[0].revents)
            child_handle_signals(child);
        survivors_reap(&run->survivors, child);
        progress_update(&progress);
    }
    run->elapsed_ns = os_now_ns() - run->start_ns;
    progress_erase(&progress);
    overwrite_stop_watching();
    run->status = child_exit_status(child);
}

void run_note_end(const struct run *run, struct profile_process *process)
{
    int status = run->child.wait_status;
    bool was_killed = WIFSIGNALED(status);
    process->state = was_killed ? PROCESS_KILLED : PROCESS_EXITED;
    process->end_signal = was_killed ? (uint32_t)WTERMSIG(status) : 0;
    process->has_exit_code = !was_killed;
    process->exit_code = was_killed ? 0 : (uint32_t)WEXITSTATUS(status);
}

struct text run_command_text(const struct run *run)
{
    char **last = run->command;
    while (last[1])
        last++;
    /* The arguments lie one after another in memory. */
    return (struct text){run->command[0], (size_t)(*last - run->command[0]) + strlen(*last) + 1};
}

bool run_has_process(const struct run *run, uint32_t pid, bool must_be_running)
{
    const struct profile *profile = &run->profile;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.pid == pid &&
            (!must_be_running || profile->processes.at[i].state == PROCESS_RUNNING))
            return true;
    return false;
}

/* In memory, the folder is not left behind for a process that may never use it. */
bool run_keep_folder_for_survivors(struct run *run)
{
    bool may_record = run->folder.is_in_users_folder || run->engine->is_slow;
    bool records = !run->engine->has_rate && processes_any_runs(&run->profile);
    if (!records && !(may_record && run->survivors.found.count > 0))
        return false;
    run_folder_keep(&run->folder);
    return true;
}

bool engine_has_event(const struct engine *engine, const char *event)
{
    for (const char *at = engine->events; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strlen(event) == length && strncmp(at, event, length) == 0)
            return true;
        at += length;
    }
    return false;
}

/* A slip of the pen must not cost a long run. */
static bool check_request(const struct run *run, struct error *error)
{
    const struct engine *engine = run->engine;
    if (run->clock && !engine->has_clock) {
        fail(error, "the %s engine has no clock to choose.", engine->name);
        return advise(error, "Leave out --clock or --engine.");
    }
    if (run->rate && !engine->has_rate) {
        fail(error, "the %s engine takes no samples, so it has no rate.", engine->name);
        return advise(error, "Leave out --rate, or use --engine sample.");
    }
    if (run->calls != CALLS_NOT_SAID && !engine->has_rate) {
        fail(error, "the %s engine counts every call that it sees, so it has no use for --calls.",
             engine->name);
        return advise(error, "Leave out --calls, or use --engine sample.");
    }
    if (run->calls == CALLS_NONE && run->event && strcmp(run->event, CALLS_NAME) == 0) {
        fail(error, "--calls none leaves no calls for --event to show.");
        return advise(error, "Leave out one of the two.");
    }
    if (run->memory != MEMORY_NOT_WANTED && !engine->has_rate) {
        fail(error, "the %s engine does not see allocations.", engine->name);
        return advise(error, "Use --memory without --engine, --clock, --timeline and --slow.");
    }
    if (run->memory != MEMORY_NOT_WANTED && !count_server_is_possible())
        return fail(error, "--memory needs x86-64 and glibc.");
    for (size_t i = 0; run->event && engine->has_rate && i < MEMORY_MEASURES; i++)
        if (run->memory == MEMORY_NOT_WANTED && strcmp(run->event, memory_names[i]) == 0) {
            fail(error, "'%s' is measured only on request.", run->event);
            return advise(error, "Add --memory.");
        }
    if (run->rate > HIGHEST_RATE) {
        fail(error, "--rate is so high that the program would do little but take samples.");
        return advise(error, "Give a whole number from 1 to %d.", HIGHEST_RATE);
    }
    if (!run->event || !engine->events || engine_has_event(engine, run->event))
        return true;
    fail(error, "the %s engine has no event '%s'.", engine->name, run->event);
    return advise(error, "Its events are: %s.", engine->events);
}

bool run_program(struct run *run, struct error *error)
{
    if (!check_request(run, error))
        return false;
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
    if (!run->engine->run(run, error))
        return run_keep_files(run, error);
    for (uint32_t i = 0; i < run->profile.processes.count; i++)
        if (!run->profile.processes.at[i].launch.has_rank)
            rank_from_environment(&run->profile.processes.at[i].launch);
    return true;
}

bool run_choose_measure(struct run *run, struct error *error)
{
    const struct source_options options = {.event = run->event};
    return source_choose_measure("the run", options, &run->profile, error);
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
    struct trace_writer *trace = run->trace;
    run->trace = NULL;
    bool is_saved = trace ? trace_writer_finish(trace, &run->profile, error) &&
                                traced_review(path, &run->profile, error)
                          : output_save(&run->profile, path, error);
    return is_saved || run_keep_files(run, error);
}

bool run_save_in_users_folder(const struct run *run, struct error *error)
{
    char path[PATH_MAX];
    /* Programs record their zones there, and a folder with samples among those cannot be read. */
    if (!run->users_folder[0] || (run->engine->has_rate && !run->is_engine_chosen))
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
    else if (run->engine->has_rate)
        advise(&note, "The profile has its work so far, and `lapse top %u` shows what follows.",
               pid);
    else
        advise(&note, "To keep any zones that it enters later, set LAPSE_DIR.");
    error_print(&note);
}

static void tell_of_survivors(const struct run *run)
{
    const struct profile *profile = &run->profile;
    /* A sampled process may stand for many, so its id says little. */
    bool is_sampled = run->engine->has_rate;
    for (uint32_t i = 0; !is_sampled && i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_RUNNING)
            tell_of_survivor(run, profile->processes.at[i].facts.pid,
                             profile->texts.at[profile->processes.at[i].command].bytes);
    for (uint32_t i = 0; i < run->survivors.found.count; i++)
        if (is_sampled || !run_has_process(run, run->survivors.found.at[i].pid, true))
            tell_of_survivor(run, run->survivors.found.at[i].pid, run->survivors.found.at[i].name);
}

void run_finish(struct run *run)
{
    if (run->trace)
        trace_writer_finish(run->trace, NULL, &(struct error){0});
    run->trace = NULL;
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
