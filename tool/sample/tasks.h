/* The processes and threads that are being sampled now, by their ids. */
#ifndef LAPSE_SAMPLE_TASKS_H
#define LAPSE_SAMPLE_TASKS_H

#include "sample/accounts.h"
#include "sample/waits/thread_waits.h"
#include "sample/zones/zoned_process.h"

enum { TASK_NAME_SIZE = 16 };

struct tracked_process {
    address_space space;
    uint64_t start_ns;
    uint32_t pid;
    uint32_t command;      /* a text */
    uint32_t built;        /* in the builder; NO_INDEX until it has something to show */
    uint32_t loads;        /* of code, so far */
    uint32_t thread_count; /* 0 for a slot that is free */
    bool is_pooled;        /* it shares `built` with others */
    bool has_just_loaded;  /* it has called exec, and mapped no code since */
    bool has_contended_lock;
    bool has_own_library;   /* the one that `lapse run` preloads */
    bool has_begun_program; /* the agent has said so */
    bool has_unknown_code;  /* in which a thread was found blocked */
    uint64_t mappings_read_ns;
    char name[TASK_NAME_SIZE];
};

struct tracked_thread {
    struct thread_account account;
    struct thread_waits waits;
    struct zoned_thread zones;
    uint64_t start_ns;
    uint64_t ended_ns; /* 0 while it runs */
    uint32_t process;
    uint32_t tid;       /* 0 for a slot that is free */
    uint32_t inner_tid; /* once it has been needed */
    uint32_t built;
    bool is_pooled;
    char name[TASK_NAME_SIZE];
};

/* Zero is an empty one. Adding a task may move the others. */
struct tasks {
    ARRAY_OF(struct tracked_process) processes;
    ARRAY_OF(struct tracked_thread) threads;
    ARRAY_OF(uint32_t) free_processes, free_threads;
    struct index_map processes_by_pid, threads_by_tid;
};

struct tracked_process *tasks_find_process(const struct tasks *tasks, uint32_t pid);
struct tracked_thread *tasks_find_thread(const struct tasks *tasks, uint32_t tid);
/* The id that its own process has for it, which differs in a container. 0 if it is gone. */
uint32_t tasks_inner_tid(struct tracked_thread *thread);
/* Adds its process too, if that is new. Returns NULL without memory. */
struct tracked_thread *tasks_add(struct tasks *tasks, uint32_t pid, uint32_t tid);
/* These two return false without memory. A process goes with its last thread. */
bool tasks_change_tid(struct tasks *tasks, struct tracked_thread *thread, uint32_t tid);
bool tasks_remove(struct tasks *tasks, struct tracked_thread *thread);
void tasks_free(struct tasks *tasks);

#endif
