#include "run/zones.h"

#include "profile/measure.h"
#include "run/keeper.h"
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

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

/* A wrapper such as a shell is left out, unless its failure is what the user needs to know. */
static bool add_program_if_missing(struct run *run, struct error *error)
{
    int status = run->child.wait_status;
    if (run_has_process(run, (uint32_t)run->child.pid, false) ||
        (run->profile.processes.count > 0 && status == 0))
        return true;
    struct profile_process process = {.facts.pid = (uint32_t)run->child.pid};
    run_note_end(run, &process);
    return add_bare_process(run, process, run_command_text(run), error);
}

/* A daemon may not have entered a zone yet, and the profile must still show that it goes on. */
static bool add_unrecorded_survivors(struct run *run, struct error *error)
{
    for (uint32_t i = 0; i < run->survivors.found.count; i++) {
        const struct survivor *survivor = &run->survivors.found.at[i];
        struct profile_process process = {.facts.pid = survivor->pid, .state = PROCESS_RUNNING};
        if (run_has_process(run, survivor->pid, false) || !survivor_has_lapse(survivor))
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

void zones_prepare(struct zones *zones, struct run *run)
{
    ticker_create(&zones->ticker, &run->folder);
    watch_start(&zones->watch, &run->folder, &zones->ticker);
    tracing_prepare(&zones->tracing, run->trace, &zones->watch);
    setenv("LAPSE_DIR", run->folder.path, true);
    if (run->clock)
        setenv("LAPSE_CLOCK", run->clock, true);
    if (zones->ticker.page)
        setenv(TICK_PAGE_VARIABLE, zones->ticker.path, true);
}

static void handle_events(struct run_watcher *watcher)
{
    struct zones *zones = watcher->context;
    watch_handle_events(&zones->watch);
    tracing_catch_up(&zones->tracing);
}

static void catch_up(struct run_watcher *watcher)
{
    struct zones *zones = watcher->context;
    watch_catch_up(&zones->watch);
    tracing_catch_up(&zones->tracing);
}

struct run_watcher zones_watcher(struct zones *zones)
{
    enum { CATCH_UP_MS = 200 };
    watch_raise_limit(&zones->watch);
    return (struct run_watcher){zones->watch.events, CATCH_UP_MS, handle_events, catch_up, zones,
                                os_now_ns()};
}

/* Ends are timed as they are seen, so the wait for survivors comes between two looks. */
void zones_note_ends(struct zones *zones, struct run *run)
{
    watch_note_ends(&zones->watch, &run->child);
    if (survivors_find(&run->survivors, &run->child))
        watch_note_ends(&zones->watch, &run->child);
    tracing_note_ends(&zones->tracing);
}

bool zones_gather(struct run *run, struct error *error)
{
    return read_profiles(run, error) && add_program_if_missing(run, error) &&
           add_unrecorded_survivors(run, error);
}

void zones_release(struct zones *zones, struct run *run)
{
    if (!run->engine->has_rate)
        tracing_begin(&zones->tracing);
    tracing_stop(&zones->tracing);
    watch_stop(&zones->watch);
    if (run_keep_folder_for_survivors(run))
        keeper_start(&run->folder, &zones->ticker, &run->survivors);
    ticker_destroy(&zones->ticker);
}

bool zones_run(struct run *run, struct error *error)
{
    struct zones zones;
    zones_prepare(&zones, run);
    bool has_run = run_start(run, (struct child_gate){NULL, NULL}, error);
    if (has_run) {
        struct run_watcher watcher = zones_watcher(&zones);
        run_wait(run, &watcher, 1);
        zones_note_ends(&zones, run);
    }
    bool succeeded = has_run && zones_gather(run, error);
    zones_release(&zones, run);
    return succeeded;
}
