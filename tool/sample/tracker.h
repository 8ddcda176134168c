/*
 * Follows the processes and threads that are sampled, and builds their profile. A source of samples
 * tells it what happened, in the order in which it happened.
 */
#ifndef LAPSE_SAMPLE_TRACKER_H
#define LAPSE_SAMPLE_TRACKER_H

#include "sample/counts/counts.h"
#include "sample/memory/allocations.h"
#include "sample/waits/waits.h"

/* It must not move. */
struct tracker {
    struct profile names; /* holds only the texts and zones */
    struct builder builder;
    struct modules modules;
    struct unwinder unwinder;
    struct paths paths;
    struct tasks tasks;
    struct pools pools;
    struct open_zones zones;
    struct tracer tracer;
    struct counts counts;
    struct waits waits;
    struct allocations allocations;
    struct accounts accounts; /* of the threads that are forgotten */
    ARRAY_OF(struct profile_warning) warnings;
    uint64_t threads_begun;
    uint64_t stolen_at_start_ns;
    uint32_t next_to_look_at; /* a thread */
    uint32_t titled_pid;      /* whose command is the user's */
    uint64_t samples_lost, samples_joined;
    uint64_t heard_up_to_ns;
    uint64_t losses_seen, last_loss_ns; /* when `samples_lost` was last found to have grown */
    bool has_finished;
};

void tracker_start(struct tracker *tracker);
/* The profile also gets the calls that this server has counted. It must outlast the tracker. */
void tracker_count_calls(struct tracker *tracker, struct count_server *server);
/* The profile also gets where threads wait, if the system lets this one be read. */
void tracker_measure_waits(struct tracker *tracker, uint32_t pid, uint32_t tid);
/* The profile also gets what is written to this log, which the tracker closes. */
void tracker_measure_memory(struct tracker *tracker, struct ring ring);
/* Each thread's stacks and waits also go to this writer, which must outlast the tracker. */
void tracker_trace(struct tracker *tracker, struct trace_writer *writer);
void tracker_free(struct tracker *tracker);

/* Call it before each change of a process's code is told, and after all else up to that time. */
void tracker_advance(struct tracker *tracker, uint64_t time_ns);
/* A new thread, or with `pid` equal to `tid` a new process. Its parent need not be known. */
void tracker_begin(struct tracker *tracker, uint32_t pid, uint32_t tid, uint32_t parent_tid,
                   uint64_t time_ns);
/* For a thread that ran before it was followed: leaves out the CPU time that it has used so far. */
void tracker_count_from_now(struct tracker *tracker, uint32_t tid);
/* The process keeps this command, whatever it goes on to run. Each word ends in NUL. */
void tracker_set_title(struct tracker *tracker, uint32_t pid, struct text command);
void tracker_exec(struct tracker *tracker, uint32_t pid, const char *name, uint64_t time_ns);
void tracker_rename(struct tracker *tracker, uint32_t tid, const char *name);
/* Its `module` is filled in. `build_id` may be empty. */
void tracker_map(struct tracker *tracker, uint32_t pid, struct code_mapping mapping,
                 const char *path, const char *build_id);
/* The same where more is known of the file. */
void tracker_load(struct tracker *tracker, struct code_mapping mapping,
                  struct sought_binary loaded);
void tracker_sample(struct tracker *tracker, const struct sample *sample);
/* At a thread's end: more of the CPU time that it has used in all, sampled or not. */
void tracker_add_used(struct tracker *tracker, uint32_t tid, uint64_t ns);
void tracker_end(struct tracker *tracker, uint32_t tid, uint64_t time_ns);
/* `program` may be NULL. Equal warnings add up. */
void tracker_warn(struct tracker *tracker, uint32_t code, const char *program, uint64_t count);

/* Call it as often as waits_patience_ms says, after all that has happened has been told. */
void tracker_look_at_waits(struct tracker *tracker, bool at_all);
/*
 * Call it some twenty times a second. It reads the CPU time of a few threads, and forgets those
 * that ended a while before `heard_up_to_ns`.
 */
void tracker_tend(struct tracker *tracker, uint64_t heard_up_to_ns);
/* Before the last reading: waits no more for what a killed thread left half written. */
void tracker_finish(struct tracker *tracker);
/*
 * Copies all that is known so far into an empty profile. `waited` is the kernel's account of the
 * processes that have been waited for.
 */
bool tracker_read(struct tracker *tracker, struct cpu_time waited, struct profile *profile,
                  struct error *error);

#endif
