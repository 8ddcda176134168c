#include "run/sampling.h"

#include "os/os.h"
#include "run/zones.h"
#include "sample/sampler.h"

struct sampling {
    struct run *run;
    struct sampler sampler;
    struct zones zones;
    bool has_given_way;
};

static bool follow_child(uint32_t pid, void *sampler, struct error *error)
{
    return sampler_follow_child(sampler, pid, error);
}

static void give_way_if_zones_appear(struct sampling *sampling)
{
    if (sampling->has_given_way || sampling->zones.watch.profiles.count == 0)
        return;
    sampler_close(&sampling->sampler);
    sampling->has_given_way = true;
    sampling->run->engine = sampling->run->zones_engine;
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
    watcher->patience_ms = sampler_patience_ms(&sampling->sampler);
}

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* lapse adopts orphans, so every descendant that has ended is in this account. */
static struct cpu_time used_by_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (struct cpu_time){ns_of(usage.ru_utime), ns_of(usage.ru_stime)};
}

static bool gather_samples(struct sampling *sampling, struct cpu_time before, struct error *error)
{
    struct run *run = sampling->run;
    struct cpu_time used = used_by_children();
    used = (struct cpu_time){used.user_ns - before.user_ns, used.kernel_ns - before.kernel_ns};
    if (!sampler_finish(&sampling->sampler, used, &run->profile, error))
        return false;
    for (uint32_t i = run->profile.processes.count; i-- > 0;) {
        if (run->profile.processes.at[i].facts.pid == (uint32_t)run->child.pid) {
            run_note_end(run, &run->profile.processes.at[i]);
            break;
        }
    }
    return true;
}

bool sampling_run(struct run *run, struct error *error)
{
    struct sampling sampling = {.run = run};
    struct cpu_time before = used_by_children();
    bool may_give_way = !run->is_engine_chosen;
    bool succeeded = sampler_open(&sampling.sampler, run->rate, error);
    if (may_give_way)
        zones_prepare(&sampling.zones, run);
    succeeded =
        succeeded && run_start(run, (struct child_gate){follow_child, &sampling.sampler}, error);
    if (succeeded) {
        struct run_watcher watchers[] = {
            {sampler_descriptor(&sampling.sampler), sampler_patience_ms(&sampling.sampler),
             catch_up, catch_up, &sampling, 0},
            may_give_way ? zones_watcher(&sampling.zones) : (struct run_watcher){.descriptor = -1}};
        run_wait(run, watchers, COUNT_OF(watchers));
        if (may_give_way)
            zones_note_ends(&sampling.zones, run);
        else
            survivors_find(&run->survivors, &run->child);
        give_way_if_zones_appear(&sampling);
        succeeded = sampling.has_given_way ? zones_gather(run, error)
                                           : gather_samples(&sampling, before, error);
    }
    if (may_give_way)
        zones_release(&sampling.zones, run);
    if (!sampling.has_given_way)
        sampler_close(&sampling.sampler);
    return succeeded;
}
