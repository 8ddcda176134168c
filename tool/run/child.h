/* Starts the program, and passes signals on to it so that it gets each exactly once. */
#ifndef LAPSE_RUN_CHILD_H
#define LAPSE_RUN_CHILD_H

#include "cli/error.h"

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int signals; /* readable when a signal has come, or the program has ended */
    pid_t witness;
    int witness_socket;
    sigset_t inherited_mask;
    struct sigaction inherited_child_action;
    bool was_told_to_stop;
    bool has_ended;
    int wait_status;
    uint64_t user_ns, kernel_ns; /* the CPU time of it and its orphans, once waited for */
};

/* Called once the child exists, and before it runs the program. If it fails, that never runs. */
struct child_gate {
    bool (*open)(uint32_t pid, void *context, struct error *error); /* or NULL */
    void *context;
};

/* From here on no signal ends lapse, so that it can clean up. */
void child_hold_signals(struct child *child);
void child_release_signals(struct child *child);
bool child_start(struct child *child, char **command, struct child_gate keeper,
                 struct error *error);
/* Always returns false. `cause` is an errno value. */
bool child_explain_failure(const char *program, int cause, struct error *error);
/* Waits for the program or one of its orphans, if it has ended, and adds up its CPU time. */
bool child_collect(struct child *child, pid_t pid, int *wait_status);
/* Call it when `signals` is readable. */
void child_handle_signals(struct child *child);
/* Its own status, or 128 plus the signal that killed it. */
int child_exit_status(const struct child *child);

#endif
