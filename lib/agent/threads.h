/* Gives each thread a timer, and a stack for its signal, since the thread's own may be tiny. */
#ifndef LAPSE_AGENT_THREADS_H
#define LAPSE_AGENT_THREADS_H

#include "os/compiler.h"

/* Samples the calling thread, and every thread and forked process that starts from now on. */
bool threads_follow(uintptr_t stack_top);
/* For good, in the calling thread. The signals of other threads do nothing from here on. */
void threads_give_up(void);

#endif
