/*
 * The buffers into which the kernel writes records. They are small, and reading a program's debug
 * info takes long, so a thread of its own empties them into a queue.
 */
#ifndef LAPSE_SOURCES_PERF_RINGS_H
#define LAPSE_SOURCES_PERF_RINGS_H

#include "profile/containers.h"

#include <linux/perf_event.h>
#include <pthread.h>

struct perf_ring {
    struct perf_event_mmap_page *control; /* the records follow, a page on */
    size_t size;
    int descriptor;
    int cpu; /* or -1 */
    uint64_t read_up_to, written_up_to;
    uint64_t next_ns; /* the time of the record at `read_up_to` */
};

/* Records, one after another, the oldest first. */
struct perf_batch {
    ARRAY_OF(uint64_t) words;
    uint64_t until_ns;
    uint64_t dropped;         /* for want of room */
    bool may_have_overflowed; /* a ring was more than half full */
};

struct perf_rings {
    ARRAY_OF(struct perf_ring) all;
    int filling;  /* an epoll descriptor: a ring wants emptying */
    int readable; /* an eventfd: the queue has records */
    int stop;     /* an eventfd, for the thread */
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock; /* over `all` and `queue` */
    struct perf_batch queue;
};

/* These three return 0 or an errno value. It must not move, and must be closed either way. */
int perf_rings_open(struct perf_rings *rings);
/* Takes over the event's descriptor. `size` is a power of two, and a page or more. */
int perf_rings_add(struct perf_rings *rings, int descriptor, int cpu, size_t size);
int perf_rings_start_thread(struct perf_rings *rings);
/* Gives all records up to now, in exchange for a batch that has been read. */
void perf_rings_take(struct perf_rings *rings, struct perf_batch *batch);
/* Removes all but the first so many, before the thread has started. */
void perf_rings_keep(struct perf_rings *rings, uint32_t count);
void perf_rings_close(struct perf_rings *rings);

#endif
