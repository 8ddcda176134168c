/*
 * Samples a thread by a signal from a timer on its CPU time.
 *
 * The signal is the one that glibc keeps for cancelling threads. glibc lets no program block it,
 * handle it or wait for it, so it is never left pending and disturbs nothing that programs do with
 * signals. The kernel raises it only on the way back to user mode, so it interrupts no system call.
 */
#ifndef LAPSE_AGENT_TIMER_H
#define LAPSE_AGENT_TIMER_H

#include "os/compiler.h"

enum { TIMER_SIGNAL = 32 };
#define TIMER_SIGNAL_BIT (UINT64_C(1) << (TIMER_SIGNAL - 1))

/* It must not move while it runs. */
struct thread_timer {
    uint64_t user_ns, kernel_ns; /* that the thread had used at the last signal */
    uintptr_t stack_top;
    int id;
    bool is_running;
};

/* Call it again whenever glibc may have set its own handler, which then gets its own signals. */
void timer_take_signal(void);
/* For the calling thread. */
bool timer_start(struct thread_timer *timer);
void timer_stop(struct thread_timer *timer);

#endif
