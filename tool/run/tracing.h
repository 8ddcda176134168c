/*
 * --trace for programs with zones. A thread drains their rings, so that nothing slow holds that up.
 * The main thread finds the processes, names their functions and saves their profiles.
 */
#ifndef LAPSE_RUN_TRACING_H
#define LAPSE_RUN_TRACING_H

#include "run/watch.h"
#include "trace/writer.h"

#include <pthread.h>

struct tracing {
    struct trace_writer *writer; /* NULL without --trace, and then nothing here does anything */
    struct watch *watch;
    uint32_t profiles_seen; /* of the watch's */
    struct profile names;   /* the zones and texts of the saves so far */
    uint64_t next_save_ns;
    os_thread thread;
    bool has_begun;
    bool is_draining;
    pthread_mutex_t lock; /* of the writer and the processes */
    ARRAY_OF(struct traced_process) processes;
};

/* Sets LAPSE_TIMELINE, unless the user has given a size there. */
void tracing_turn_on_timeline(const char *size);
/* Sets the variables that give each thread a large ring, as far as the folder has room. */
void tracing_turn_on_rings(const struct run_folder *folder);
/* Call it before the program starts, as it sets the variables that turn the rings on. */
void tracing_prepare(struct tracing *tracing, struct trace_writer *writer, struct watch *watch);
/* Drops what a sampler has written before it gave way to zones. Only the first call counts. */
void tracing_begin(struct tracing *tracing);
/* Call it after each look of the watch's. It uses the writer only once a process has a profile. */
void tracing_catch_up(struct tracing *tracing);
/* Once the program has ended, and before the profiles are read. */
void tracing_note_ends(struct tracing *tracing);
/* After they are read. The streams then have all that is in them. */
void tracing_stop(struct tracing *tracing);

#endif
