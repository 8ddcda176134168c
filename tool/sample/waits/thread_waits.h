/* What is kept of each thread's waiting between two looks at it. */
#ifndef LAPSE_WAITS_THREAD_WAITS_H
#define LAPSE_WAITS_THREAD_WAITS_H

#include "sample/stacks/recent_stacks.h"
#include "sample/waits/wait_cause.h"

struct wait_place {
    struct wait_cause cause;
    struct built_path path; /* it ends in the row for its kind */
    /* Only for a lock. The holder's thread is NO_INDEX if the lock does not tell. */
    uint32_t lock; /* in the table of locks */
    uint32_t waiter_step;
    struct built_path holder;
    uint32_t holder_tid; /* also of a thread that is being joined; or 0 */
};

/* Zero is a thread that has not been looked at. */
struct thread_waits {
    struct thread_files files;
    struct schedule first, last;
    uint64_t first_ns, last_ns; /* when those were read */
    uint64_t ran_ns;            /* when it was last found to have run */
    uint64_t blocked_ns;        /* when it was last found blocked */
    uint64_t longest_gap_ns;    /* between two looks, since it was last found blocked */
    uint64_t charged_ns, queued_charged_ns;
    struct wait_place place; /* where it was last found blocked */
    bool is_blocked;         /* it was, at the last look */
    bool is_hidden;
    bool has_last_step;
    struct built_path last_step;  /* of its last sample on a CPU */
    struct recent_stacks *recent; /* kept only once there is a wait for a lock */
};

#endif
