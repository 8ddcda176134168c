/* Tells from a blocked thread's system call and stack what it waits for. */
#ifndef LAPSE_WAITS_WAIT_CAUSE_H
#define LAPSE_WAITS_WAIT_CAUSE_H

#include "analysis/waiting.h"
#include "sample/stacks/unwind.h"
#include "sample/waits/blocked.h"

struct wait_cause {
    enum wait_kind kind;
    uint64_t lock;       /* its address, for WAIT_LOCK */
    uint32_t joined_tid; /* as the process numbers it, for WAIT_THREAD */
    bool may_be_mutex;   /* which tells its owner */
    bool has_timeout;
};

/* The unwinder has just followed the thread's stack. */
struct wait_cause wait_cause_find(const struct blocked_call *call, const struct unwinder *unwinder);

#endif
