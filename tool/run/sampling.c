#include "run/sampling.h"

#include "os/os.h"
#include "run/zones.h"
#include "sample/sampler.h"
#include "sample/snapshot.h"
#include "source/namespace.h"

#include <errno.h>
#include <sys/stat.h>

struct sampling {
    struct run *run;
    struct sampler sampler;
    struct count_server counter;
    struct snapshots snapshots;
    struct zones zones;
    bool has_given_way;
    bool has_failed;
    struct error failure;
};

static void stop_sampling(struct sampling *sampling)
{
    count_server_close(&sampling->counter);
    sampler_close(&sampling->sampler);
    snapshots_end(&sampling->snapshots, NULL);
}

static void give_way(struct sampling *sampling)
{
    stop_sampling(sampling);
    sampling->has_given_way = true;
    sampling->run->engine = sampling->run->zones_engine;
}

/* The program may still start one that has zones, so it runs unless sampling was asked for. */
static bool go_on_without_samples(struct sampling *sampling, const struct error *error)
{
    if (sampling->run->is_engine_chosen)
        return false;
    sampling->has_failed = true;
    sampling->failure = *error;
    give_way(sampling);
    return true;
}

/* Each CPU takes a few descriptors. The program must not inherit the higher limit. */
static void raise_file_limit(const struct run *run)
{
    rlim_t most = run->inherited_file_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
}

static bool open_sampler(struct sampling *sampling, struct error *error)
{
    raise_file_limit(sampling->run);
    return sampler_open(&sampling->sampler, sampling->run->rate, error) ||
           sampler_open_agent(&sampling->sampler, error) || go_on_without_samples(sampling, error);
}

/* After the sampler's own changes to the environment, and undone before them. */
static bool prepare_counter(struct sampling *sampling, struct error *error)
{
    const struct run *run = sampling->run;
    struct count_server *counter = &sampling->counter;
    struct ring ring = {.file = -1};
    bool wants_memory = run->memory != MEMORY_NOT_WANTED;
    if (!wants_memory && (run->calls == CALLS_NONE || !count_server_is_possible()))
        return true;
    if (!count_server_open(counter, wants_memory, error)) {
        if (!wants_memory)
            error_print(error);
        return !wants_memory;
    }
    if (wants_memory && !ring_open(&ring, run->memory == MEMORY_ALL, error))
        return false;
    tracker_measure_memory(&sampling->sampler.tracker, ring);
    if (counter->exchange) {
        counter->exchange->log_descriptor = ring.file;
        counter->exchange->counts_nothing = run->calls == CALLS_NONE;
        counter->exchange->counts_system = run->calls == CALLS_ALL;
        counter->exchange->spares_linked = !run->is_engine_chosen;
    }
    count_server_prepare(counter, run->command[0]);
    if (run->calls != CALLS_NONE)
        tracker_count_calls(&sampling->sampler.tracker, counter);
    return true;
}

/*
 * A sample finds its zones in the thread's timeline, by a clock that lapse can read too. The
 * regions lie apart from the snapshot, as a folder with both could not be read.
 */
static bool prepare_zones(struct sampling *sampling, struct error *error)
{
    char path[PATH_MAX + sizeof "/.zones"];
    snprintf(path, sizeof path, "%s/.zones", sampling->run->folder.path);
    if (mkdir(path, 0700) != 0 ||
        !open_zones_start(&sampling->sampler.tracker.zones, path, namespace_find_writer))
        return fail(error, "cannot create %s: %s.", path, strerror(errno));
    setenv("LAPSE_DIR", path, true);
    setenv("LAPSE_CLOCK", clock_kind_name(CLOCK_KIND_COUNTER), true);
    tracing_turn_on_rings(&sampling->run->folder);
    return true;
}

static bool follow_child(uint32_t pid, void *context, struct error *error)
{
    struct sampling *sampling = context;
    prlimit((pid_t)pid, RLIMIT_NOFILE, &sampling->run->inherited_file_limit, NULL);
    count_server_start(&sampling->counter);
    return sampling->has_given_way ||
           sampler_follow_child(&sampling->sampler, pid, run_command_text(sampling->run), error) ||
           go_on_without_samples(sampling, error);
}

static void give_way_if_zones_appear(struct sampling *sampling)
{
    if (!sampling->has_given_way && sampling->zones.watch.profiles.count > 0)
        give_way(sampling);
}

/* A daemon may not have entered a zone yet. */
static void give_way_if_zones_may_follow(struct sampling *sampling)
{
    const survivor_list *survivors = &sampling->run->survivors.found;
    for (uint32_t i = 0; !sampling->has_given_way && i < survivors->count; i++)
        if (survivor_has_lapse(&survivors->at[i]))
            give_way(sampling);
}

static bool read_samples(struct sampling *sampling, struct profile *profile, struct error *error)
{
    const struct child *child = &sampling->run->child;
    return sampler_read(&sampling->sampler, (struct cpu_time){child->user_ns, child->kernel_ns},
                        profile, error);
}

static void save_snapshot(struct sampling *sampling)
{
    struct profile profile = {0};
    uint64_t began_ns = os_now_ns();
    if (read_samples(sampling, &profile, &(struct error){0}) && sampling->run->trace)
        trace_writer_save(sampling->run->trace, &profile);
    snapshots_save(&sampling->snapshots, &profile, began_ns);
    profile_free(&profile);
}

static void catch_up(struct run_watcher *watcher)
{
    struct sampling *sampling = watcher->context;
    give_way_if_zones_appear(sampling);
    if (sampling->has_given_way) {
        *watcher = (struct run_watcher){.descriptor = -1};
        return;
    }
    sampler_catch_up(&sampling->sampler);
    if (snapshots_are_due(&sampling->snapshots))
        save_snapshot(sampling);
    watcher->patience_ms = sampler_patience_ms(&sampling->sampler);
}

static void wait_for_program(struct sampling *sampling)
{
    struct run *run = sampling->run;
    struct run_watcher watchers[] = {{.descriptor = -1}, {.descriptor = -1}};
    if (!sampling->has_given_way) {
        sampling->snapshots = snapshots_start(run->folder.descriptor, (uint32_t)run->child.pid);
        sampling->snapshots.are_frequent = run->trace != NULL;
        watchers[0] = (struct run_watcher){sampler_descriptor(&sampling->sampler),
                                           sampler_patience_ms(&sampling->sampler),
                                           catch_up,
                                           catch_up,
                                           sampling,
                                           0};
    }
    if (!run->is_engine_chosen)
        watchers[1] = zones_watcher(&sampling->zones);
    run_wait(run, watchers, COUNT_OF(watchers));
    if (run->is_engine_chosen) {
        survivors_find(&run->survivors, &run->child);
        return;
    }
    zones_note_ends(&sampling->zones, run);
    give_way_if_zones_appear(sampling);
    give_way_if_zones_may_follow(sampling);
    if (sampling->has_failed && sampling->zones.watch.profiles.count == 0)
        error_print(&sampling->failure);
}

static void note_fault(const struct sampling *sampling, int signal)
{
    struct error note;
    if (!sampling->counter.exchange || sampling->counter.exchange->end_of_blocks == FIRST_BLOCK ||
        !(signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGTRAP ||
          signal == SIGSYS || signal == SIGFPE || signal == SIGABRT))
        return;
    fail(&note, "the program died of SIG%s while its code was changed to count calls.",
         sigabbrev_np(signal));
    advise(&note, "If it does not do so on its own, run it with `--calls none`.");
    error_print(&note);
}

static bool gather_samples(struct sampling *sampling, struct error *error)
{
    struct run *run = sampling->run;
    sampler_finish(&sampling->sampler);
    if (!read_samples(sampling, &run->profile, error))
        return false;
    struct profile_process *program = &run->profile.processes.at[0];
    run_note_end(run, program);
    /* A shell tells of its child's fault in the same way. */
    note_fault(sampling, run->status - 128);
    /* Samples may have stopped before the program did. */
    program->elapsed_ticks = run->elapsed_ns;
    program->facts.start_wall_ns = os_wall_ns() - (os_now_ns() - run->start_ns);
    snapshots_end(&sampling->snapshots, &run->profile);
    return true;
}

bool sampling_run(struct run *run, struct error *error)
{
    struct sampling sampling = {.run = run, .snapshots = {.folder = -1, .ending = -1}};
    bool succeeded = open_sampler(&sampling, error);
    if (run->trace && !sampling.has_given_way)
        tracker_trace(&sampling.sampler.tracker, run->trace);
    if (run->is_engine_chosen)
        succeeded = succeeded && prepare_zones(&sampling, error);
    else
        zones_prepare(&sampling.zones, run);
    sampling.sampler.agent.spares_linked = !run->is_engine_chosen;
    if (succeeded && !sampling.has_given_way && sampling.sampler.agent.channel)
        succeeded = agent_source_prepare(&sampling.sampler.agent, run->command[0], error) ||
                    go_on_without_samples(&sampling, error);
    if (succeeded && !sampling.has_given_way)
        succeeded = prepare_counter(&sampling, error);
    succeeded = succeeded && run_start(run, (struct child_gate){follow_child, &sampling}, error);
    if (succeeded) {
        wait_for_program(&sampling);
        succeeded =
            sampling.has_given_way ? zones_gather(run, error) : gather_samples(&sampling, error);
    }
    if (!sampling.has_given_way)
        stop_sampling(&sampling);
    if (!run->is_engine_chosen)
        zones_release(&sampling.zones, run);
    return succeeded;
}
