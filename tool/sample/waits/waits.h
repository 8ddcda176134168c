/*
 * Measures where threads wait. The scheduler's account says how long a thread has been blocked, and
 * a look now and then finds it blocked somewhere. That place gets the time since the last such
 * look.
 */
#ifndef LAPSE_WAITS_WAITS_H
#define LAPSE_WAITS_WAITS_H

#include "sample/paths.h"
#include "sample/pools.h"
#include "sample/tracks/tracer.h"
#include "sample/waits/locks.h"
#include "sample/zones/open_zones.h"

enum { WAITS_WAIT, WAITS_WALL, WAITS_LOCK, WAITS_HELD, WAITS_MEASURES };

/* Set the first six, and leave the rest zero. */
struct waits {
    struct tasks *tasks;
    struct pools *pools;
    struct paths *paths;
    struct unwinder *unwinder;
    struct open_zones *zones;
    struct tracer *tracer;
    bool hears_late_of_code;
    uint32_t first_column; /* 0 while they are not measured */
    uint64_t due_ns, busy_until_ns;
    uint32_t idle_threads;
    struct locks locks;
    ARRAY_OF(uint8_t) stack;
    /* A thread of a process that may not be read, for the caller to warn of and clear; or 0. */
    uint32_t hidden_tid;
};

/* Adds the measures, if the system lets this thread be read. Returns whether it does. */
bool waits_start(struct waits *waits, uint32_t pid, uint32_t tid);
/* Looks at the threads that are due, or at all. What they have mapped must be known. */
void waits_look(struct waits *waits, bool at_all);
/* How soon the next look is wanted. */
int waits_patience_ms(const struct waits *waits);
/* After a sample on a CPU has been unwound and charged to that path. */
void waits_note_sample(struct waits *waits, struct tracked_thread *thread, struct built_path path);
/* How far a thread's waits have been charged, if all its samples have been up to that time. */
struct track_limits waits_limits(const struct waits *waits, const struct tracked_thread *thread,
                                 uint64_t time_ns);
/* The thread moves to another row of the builder. */
void waits_forget_paths(struct thread_waits *own);
/* Charges the rest of a thread that has ended, and has its place in the builder. */
void waits_finish_thread(struct waits *waits, struct tracked_thread *thread);
/* Completes a copy of the builder, which has all its CPU time. */
void waits_settle(const struct waits *waits, struct builder *copy);
void waits_free(struct waits *waits);

#endif
