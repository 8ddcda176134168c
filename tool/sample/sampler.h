/* Samples a program, its threads and its children, and makes a profile of their CPU time. */
#ifndef LAPSE_SAMPLE_SAMPLER_H
#define LAPSE_SAMPLE_SAMPLER_H

#include "sample/sources/agent_source.h"
#include "sample/sources/perf_source.h"

enum { USUAL_RATE = 1000, HIGHEST_RATE = 20000 };

/* It must not move. */
struct sampler {
    struct tracker tracker;
    struct perf_source perf;
    struct agent_source agent; /* in its place, if this has a channel */
    int refusal;               /* the errno value with which perf_event_open failed, or 0 */
    uint64_t fast_until_ns;
    uint64_t tended_ns;
    uint64_t threads_begun; /* by then */
};

/* `rate` is in samples for each second of CPU time, and 0 is the usual. Close it either way. */
bool sampler_open(struct sampler *sampler, uint32_t rate, struct error *error);
/* After that has failed. Then call agent_source_prepare before the child is forked. */
bool sampler_open_agent(struct sampler *sampler, struct error *error);
/* A child of lapse's, from the exec that it has yet to call. Each word ends in NUL. */
bool sampler_follow_child(struct sampler *sampler, uint32_t pid, struct text command,
                          struct error *error);
/* Call sampler_catch_up when this descriptor is readable, and at least this often. */
int sampler_descriptor(const struct sampler *sampler);
int sampler_patience_ms(const struct sampler *sampler);
void sampler_catch_up(struct sampler *sampler);
/*
 * Copies all that is known so far into an empty profile. `waited` is the kernel's account of the
 * processes that have been waited for.
 */
bool sampler_read(struct sampler *sampler, struct cpu_time waited, struct profile *profile,
                  struct error *error);
/* Before the last reading: waits no more for what a killed thread left half written. */
void sampler_finish(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

#endif
