/*
 * Gives each task its place in the builder. Past so many, those of one name share a place, and past
 * twice as many all further names do, so that memory does not follow the number of tasks.
 */
#ifndef LAPSE_SAMPLE_POOLS_H
#define LAPSE_SAMPLE_POOLS_H

#include "sample/tasks.h"

enum { KEPT_APART = 256 };

struct pools {
    struct builder *builder;
    uint64_t wall_ahead_ns; /* of os_now_ns */
    struct index_map processes_by_name, threads_by_name;
    /* For a trace, whose tracks show one thread at a time: only those that have left make room. */
    bool takes_turns;
    ARRAY_OF(bool) is_taken; /* by row, if so */
};

/* Sets `built` of both, where they have none yet. Returns false on a failure. */
bool pools_place(struct pools *pools, struct tracked_process *process,
                 struct tracked_thread *thread);
/* The thread has ended, or goes on in another place. */
void pools_leave(struct pools *pools, const struct tracked_thread *thread);
void pools_free(struct pools *pools);

#endif
