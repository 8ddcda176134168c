#include "sample/sampler.h"

#include "os/os.h"
#include "sample/sources/running.h"

#include <errno.h>

/* So that a short run has enough samples, and short threads get some. */
enum { FAST_RATE = 4000 };
#define FAST_FOR_NS (2 * NS_PER_SECOND)

/* A little short of the round figure, by chance, so that it is in step with nothing. */
static uint64_t period_for_rate(uint32_t rate)
{
    uint64_t round_ns = NS_PER_SECOND / rate;
    return round_ns - round_ns / 100 - os_random() % (round_ns / 40);
}

bool sampler_open(struct sampler *sampler, uint32_t rate, struct error *error)
{
    *sampler = (struct sampler){
        .fast_until_ns = os_now_ns() + FAST_FOR_NS,
        .perf = {.periods_ns = {[PACE_USUAL] = period_for_rate(rate ? rate : USUAL_RATE),
                                [PACE_FAST] = rate ? 0 : period_for_rate(FAST_RATE)},
                 .pace = rate ? PACE_USUAL : PACE_FAST}};
    tracker_start(&sampler->tracker);
    int cause = sampler->refusal = perf_source_open(&sampler->perf);
    return cause == 0 || fail(error, "cannot sample with perf_event_open: %s.", strerror(cause));
}

bool sampler_open_agent(struct sampler *sampler, struct error *error)
{
    sampler->tracker.waits.hears_late_of_code = true;
    return agent_source_open(&sampler->agent, sampler->perf.periods_ns[PACE_USUAL], error);
}

bool sampler_follow_child(struct sampler *sampler, uint32_t pid, struct text command,
                          struct error *error)
{
    tracker_begin(&sampler->tracker, pid, pid, 0, os_now_ns());
    tracker_set_title(&sampler->tracker, pid, command);
    tracker_count_from_now(&sampler->tracker, pid);
    tracker_measure_waits(&sampler->tracker, pid, pid);
    if (sampler->agent.channel) {
        agent_source_follow(&sampler->agent, &sampler->tracker, pid);
        return true;
    }
    perf_source_time_threads(&sampler->perf, pid);
    int cause = perf_source_follow(&sampler->perf, pid, true);
    return cause == 0 || fail(error, "cannot sample process %u: %s.", pid, strerror(cause));
}

int sampler_descriptor(const struct sampler *sampler)
{
    return sampler->agent.channel ? -1 : sampler->perf.rings.readable;
}

/* The outer part of a deep stack is read from the process, and the sooner the truer. */
int sampler_patience_ms(const struct sampler *sampler)
{
    int for_waits = waits_patience_ms(&sampler->tracker.waits);
    bool is_urgent =
        sampler->tracker.samples_joined > 0 || allocations_are_on(&sampler->tracker.allocations);
    return is_urgent && for_waits > 2 ? 2 : for_waits;
}

static void choose_pace(struct sampler *sampler, uint64_t now_ns)
{
    enum { MANY_THREADS = 5, THREADS_ARE_FREQUENT_NS = 10000000 };
    uint64_t begun = sampler->tracker.threads_begun - sampler->threads_begun;
    sampler->threads_begun += begun;
    if (begun >= MANY_THREADS && (now_ns - sampler->tended_ns) / begun < THREADS_ARE_FREQUENT_NS)
        sampler->fast_until_ns = larger_of(sampler->fast_until_ns, now_ns + FAST_FOR_NS / 4);
    if (sampler->perf.periods_ns[PACE_FAST] > 0)
        perf_source_set_pace(&sampler->perf,
                             now_ns < sampler->fast_until_ns ? PACE_FAST : PACE_USUAL);
}

static void drain(struct sampler *sampler)
{
    uint64_t began_ns = os_now_ns();
    if (sampler->agent.channel)
        agent_source_drain(&sampler->agent, &sampler->tracker);
    else
        perf_source_drain(&sampler->perf, &sampler->tracker);
    tracker_advance(&sampler->tracker, began_ns);
}

/* The agent tells of binaries with a sample, and a program that only waits has none. */
static void read_unknown_code(struct tracker *tracker, uint64_t now_ns)
{
    for (uint32_t i = 0; i < tracker->tasks.processes.count; i++) {
        struct tracked_process *process = &tracker->tasks.processes.at[i];
        if (process->thread_count == 0 || !process->has_unknown_code)
            continue;
        process->has_unknown_code = false;
        process->mappings_read_ns = now_ns;
        running_tell_mappings(tracker, process->pid, process->pid);
    }
}

void sampler_catch_up(struct sampler *sampler)
{
    enum { TEND_EVERY_NS = 50000000 };
    uint64_t now_ns = os_now_ns();
    drain(sampler);
    read_unknown_code(&sampler->tracker, now_ns);
    tracker_look_at_waits(&sampler->tracker, false);
    if (now_ns - sampler->tended_ns < TEND_EVERY_NS)
        return;
    if (!sampler->agent.channel)
        choose_pace(sampler, now_ns);
    tracker_tend(&sampler->tracker, now_ns);
    sampler->tended_ns = now_ns;
}

void sampler_finish(struct sampler *sampler)
{
    drain(sampler);
    tracker_finish(&sampler->tracker);
}

bool sampler_read(struct sampler *sampler, struct cpu_time waited, struct profile *profile,
                  struct error *error)
{
    drain(sampler);
    return tracker_read(&sampler->tracker, waited, profile, error);
}

void sampler_close(struct sampler *sampler)
{
    perf_source_close(&sampler->perf);
    agent_source_close(&sampler->agent);
    tracker_free(&sampler->tracker);
}
