/* Samples threads with perf_event_open, of which they notice nothing. */
#ifndef LAPSE_SOURCES_PERF_SOURCE_H
#define LAPSE_SOURCES_PERF_SOURCE_H

#include "sample/sources/perf_rings.h"
#include "sample/tracker.h"

/* A child cannot be given another period, so each pace has events of its own. */
enum pace { PACE_USUAL, PACE_FAST, PACES };

/* It must not move. */
struct perf_source {
    uint64_t periods_ns[PACES]; /* 0 for a pace that is not used */
    enum pace pace;
    bool has_new_pace;
    bool sees_kernel;
    bool has_build_ids;
    size_t ring_size;
    struct perf_rings rings;
    struct perf_batch batch;
    bool counts_losses; /* Linux 6.0 and later */
    uint64_t dropped, lost_by_count;
    uint64_t lost_untold; /* counted by the kernel, but in no record yet */
    ARRAY_OF(int) events[PACES];
    ARRAY_OF(int) watchers; /* the events that tell of tasks, mappings and CPU time */
    uint32_t timed_tid;     /* 0 if there is none, or it has ended */
    int timed_clock;        /* its CPU time, without that of what it starts */
};

/*
 * Set `periods_ns` and `pace`, and leave the rest zero. These two return 0 or an errno value, and
 * it must be closed either way.
 */
int perf_source_open(struct perf_source *source);
/* The thread, and all that it starts from now on or from its next exec. */
int perf_source_follow(struct perf_source *source, uint32_t tid, bool waits_for_exec);
/*
 * Has each thread's CPU time told at its end: this one's from its next exec, and that of all that
 * it starts. For one thread only. If it fails, the tracker makes do with /proc.
 */
void perf_source_time_threads(struct perf_source *source, uint32_t tid);
/* Call it often, also with the same pace. */
void perf_source_set_pace(struct perf_source *source, enum pace pace);
/* Tells the tracker what has happened up to now. */
void perf_source_drain(struct perf_source *source, struct tracker *tracker);
void perf_source_close(struct perf_source *source);

#endif
