/* Samples threads with perf_event_open, of which they notice nothing. */
#ifndef LAPSE_SAMPLE_PERF_SOURCE_H
#define LAPSE_SAMPLE_PERF_SOURCE_H

#include "sample/tracker.h"

/* The kernel fills one for each CPU. */
struct perf_ring {
    struct perf_event_mmap_page *control; /* the records follow, a page on */
    int descriptor;
    int cpu;
    uint64_t read_up_to, written_up_to;
};

/* A child cannot be given another period, so each pace has events of its own. */
enum pace { PACE_USUAL, PACE_FAST, PACES };

struct perf_source {
    uint64_t periods_ns[PACES]; /* 0 for a pace that is not used */
    enum pace pace;
    bool sees_kernel;
    bool has_build_ids;
    size_t ring_size;
    int readable; /* an epoll descriptor: a ring is filling up */
    ARRAY_OF(struct perf_ring) rings;
    ARRAY_OF(int) events[PACES];
    ARRAY_OF(int) watchers; /* the events that tell of tasks, mappings and CPU time */
};

/*
 * Set `periods_ns` and `pace`, and leave the rest zero. These two return 0 or an errno value, and
 * it must be closed either way.
 */
int perf_source_open(struct perf_source *source);
/* The thread, and all that it starts from now on or from its next exec. */
int perf_source_follow(struct perf_source *source, uint32_t tid, bool waits_for_exec);
void perf_source_set_pace(struct perf_source *source, enum pace pace);
/* Tells the tracker what has happened up to now. */
void perf_source_drain(struct perf_source *source, struct tracker *tracker);
/* The CPU time of all the threads so far. */
uint64_t perf_source_used_ns(const struct perf_source *source);
void perf_source_close(struct perf_source *source);

#endif
