/* A thread's own time is the clock's, less a lag. The lag grows by what is no zone's. */
#ifndef LAPSE_RECORD_STACK_THREAD_CLOCK_H
#define LAPSE_RECORD_STACK_THREAD_CLOCK_H

#include "record/state/recorder.h"

/* The clock's time, with the lag still in it. */
INTERNAL uint64_t thread_clock_read(struct recorder *recorder);
/* How long ago the last event was. */
INTERNAL uint64_t thread_clock_since_event(struct recorder *recorder);
/* Makes the thread's time stand still for that long. */
INTERNAL void thread_clock_hold_back(struct recorder *recorder, uint64_t ticks);
/* Counts that much of the time since the last event as lapse's own. */
INTERNAL void thread_clock_leave_out(struct recorder *recorder, uint64_t ticks);

#endif
