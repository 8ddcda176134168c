/*
 * Follows the processes and threads that are sampled, and builds their profile. A source of samples
 * tells it what happened, in the order in which it happened.
 */
#ifndef LAPSE_SAMPLE_TRACKER_H
#define LAPSE_SAMPLE_TRACKER_H

#include "sample/paths.h"

enum { TASK_NAME_SIZE = 16 };

/* What the kernel says that something has used. */
struct cpu_time {
    uint64_t user_ns, kernel_ns;
};

/* From its fork or exec to its next exec or its end. */
struct tracked_process {
    address_space space;
    uint64_t start_ns;
    uint32_t pid;
    uint32_t command;      /* a text */
    uint32_t built;        /* in the builder; NO_INDEX until it has something to show */
    uint32_t thread_count; /* 0 for a slot that is free */
};

struct tracked_thread {
    uint64_t sampled_ns;
    uint64_t used_ns;  /* as far as it has been told */
    uint64_t ended_ns; /* 0 while it runs */
    uint32_t process;
    uint32_t tid; /* 0 for a slot that is free */
    uint32_t built;
    char name[TASK_NAME_SIZE];
};

/* It must not move. */
struct tracker {
    struct profile names; /* holds only the texts and zones */
    struct builder builder;
    struct modules modules;
    struct unwinder unwinder;
    struct paths paths;
    ARRAY_OF(struct tracked_process) processes;
    ARRAY_OF(struct tracked_thread) threads;
    ARRAY_OF(uint32_t) free_processes, free_threads;
    uint32_t ended_threads; /* that are not forgotten yet */
    struct index_map processes_by_pid, threads_by_tid, pools_by_name;
    ARRAY_OF(uint64_t) missed_ns; /* by built thread: CPU time that no sample stands for */
    struct cpu_time sampled;
    uint64_t used_ns;       /* the sum of what tracker_add_used has been told */
    uint64_t wall_ahead_ns; /* of os_now_ns */
    uint64_t samples_lost, samples_joined;
};

void tracker_start(struct tracker *tracker);
void tracker_free(struct tracker *tracker);

/* A new thread, or with `pid` equal to `tid` a new process. Its parent need not be known. */
void tracker_begin(struct tracker *tracker, uint32_t pid, uint32_t tid, uint32_t parent_tid,
                   uint64_t time_ns);
void tracker_exec(struct tracker *tracker, uint32_t pid, const char *name, uint64_t time_ns);
void tracker_rename(struct tracker *tracker, uint32_t tid, const char *name);
/* Its `module` is filled in. `build_id` may be empty. */
void tracker_map(struct tracker *tracker, uint32_t pid, struct code_mapping mapping,
                 const char *path, const char *build_id);
void tracker_sample(struct tracker *tracker, const struct sample *sample);
/* More of the CPU time that the thread has used in all, sampled or not. */
void tracker_add_used(struct tracker *tracker, uint32_t tid, uint64_t ns);
void tracker_end(struct tracker *tracker, uint32_t tid, uint64_t time_ns);
/* A thread's CPU time is told just after its end, so it is forgotten only later. */
void tracker_forget_ended(struct tracker *tracker, uint64_t before_ns);

/* The builder's record of the process, which is made if need be; or NULL. */
struct profile_process *tracker_built_process(struct tracker *tracker, uint32_t pid);
/*
 * Moves all into an empty profile. `used` is the kernel's account of all the processes, and what
 * the samples lack of it gets rows of its own. Afterward the tracker can only be freed.
 */
bool tracker_finish(struct tracker *tracker, struct cpu_time used, struct profile *profile,
                    struct error *error);

#endif
