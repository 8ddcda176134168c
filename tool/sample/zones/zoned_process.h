/* Says which zones the threads of one process have open now, or had open a moment ago. */
#ifndef LAPSE_ZONES_ZONED_PROCESS_H
#define LAPSE_ZONES_ZONED_PROCESS_H

#include "profile/containers.h"
#include "sample/zones/past_calls.h"

/*
 * A thread's or a fiber's record. One that changes hands or is resumed does not say when, so it
 * tells only of the time since it was first seen as it is now.
 */
struct seen_record {
    struct past_calls calls;
    struct record_use {
        uint64_t base_ticks;
        uint32_t tid, thread_count;
    } use;
    uint64_t since_ticks; /* by the process's clock; 0 if it has always been so */
};

/* Set the first, and leave the rest zero. */
struct zoned_process {
    struct live_region region;
    ARRAY_OF(struct seen_record) records;
    uint32_t newest_thread; /* of those */
    bool reuses_records, has_fibers;
};

/* What is kept for each thread that is asked about. Zero but for the ids is a new one. */
struct zoned_thread {
    uint32_t pid, tid;
    uint32_t inner_tid;      /* as its own process numbers it */
    uint32_t record;         /* which was its own at the last time */
    uint64_t unfound_ticks;  /* when all records were last tried in vain */
    bool may_have_had_zones; /* before that */
};

/* The time is by the process's clock, which must be `counter` or `os`. */
struct innermost zoned_process_at(struct zoned_process *process, struct zoned_thread *thread,
                                  uint64_t ticks);
struct innermost zoned_process_now(struct zoned_process *process, struct zoned_thread *thread);

#endif
