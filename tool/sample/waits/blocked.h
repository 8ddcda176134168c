/* What /proc tells of a thread that is off its CPU. The thread is never stopped. */
#ifndef LAPSE_WAITS_BLOCKED_H
#define LAPSE_WAITS_BLOCKED_H

#include "os/compiler.h"

enum { SCHEDULE_FILE, CALL_FILE, THREAD_FILES };

/* Opening a file costs more than reading it, so they stay open. Zero is a thread with none open. */
struct thread_files {
    uint32_t pid, tid;
    int descriptors_plus_one[THREAD_FILES];
};

struct schedule {
    uint64_t run_ns;
    uint64_t queued_ns; /* ready to run, but without a CPU */
    uint64_t turns;     /* on a CPU */
};

struct blocked_call {
    long number; /* -1 outside a system call */
    uint64_t arguments[6];
    uint64_t stack_pointer, next_instruction;
};

enum blocked_state { STATE_BLOCKED, STATE_RUNNING, STATE_HIDDEN, STATE_GONE };

/* Returns false if the thread is gone, or the kernel keeps no such account. */
bool blocked_read_schedule(struct thread_files *files, struct schedule *schedule);
enum blocked_state blocked_read_call(struct thread_files *files, struct blocked_call *call);
void blocked_close(struct thread_files *files);

#endif
