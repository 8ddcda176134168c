#include "sample/sampler.h"

#include "os/os.h"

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
        .perf = {.periods_ns = {[PACE_USUAL] = period_for_rate(rate ? rate : USUAL_RATE),
                                [PACE_FAST] = rate ? 0 : period_for_rate(FAST_RATE)},
                 .pace = rate ? PACE_USUAL : PACE_FAST}};
    tracker_start(&sampler->tracker);
    int cause = perf_source_open(&sampler->perf);
    return cause == 0 || fail(error, "cannot sample with perf_event_open: %s.", strerror(cause));
}

bool sampler_follow_child(struct sampler *sampler, uint32_t pid, struct error *error)
{
    sampler->start_ns = os_now_ns();
    sampler->first_pid = pid;
    tracker_begin(&sampler->tracker, pid, pid, 0, sampler->start_ns);
    int cause = perf_source_follow(&sampler->perf, pid, true);
    return cause == 0 || fail(error, "cannot sample process %u: %s.", pid, strerror(cause));
}

int sampler_descriptor(const struct sampler *sampler)
{
    return sampler->perf.readable;
}

/* The outer part of a deep stack is read from the process, and the sooner the truer. */
int sampler_patience_ms(const struct sampler *sampler)
{
    return sampler->tracker.samples_joined > 0 ? 2 : 10;
}

void sampler_catch_up(struct sampler *sampler)
{
    enum { LAST_NEWS_WITHIN_NS = 50000000 };
    uint64_t now_ns = os_now_ns();
    perf_source_drain(&sampler->perf, &sampler->tracker);
    if (now_ns - sampler->start_ns > FAST_FOR_NS)
        perf_source_set_pace(&sampler->perf, PACE_USUAL);
    tracker_forget_ended(&sampler->tracker, now_ns - LAST_NEWS_WITHIN_NS);
}

bool sampler_finish(struct sampler *sampler, struct cpu_time used, struct profile *profile,
                    struct error *error)
{
    struct tracker *tracker = &sampler->tracker;
    perf_source_drain(&sampler->perf, tracker);
    /* The kernel tells the time of each thread that ends, but for the one that was named to it. */
    tracker_add_used(tracker, sampler->first_pid,
                     ticks_since(perf_source_used_ns(&sampler->perf), tracker->used_ns));
    tracker_built_process(tracker, sampler->first_pid);
    return tracker_finish(tracker, used, profile, error);
}

void sampler_close(struct sampler *sampler)
{
    perf_source_close(&sampler->perf);
    tracker_free(&sampler->tracker);
}
