/* Moves a thread's time forward, and gives what has passed to its innermost zone. */
#ifndef LAPSE_RECORD_TIMEKEEPER_H
#define LAPSE_RECORD_TIMEKEEPER_H

#include "record/recorder.h"

/* Reads the clock once, acts on the control word, charges the time, and returns the thread's. */
INTERNAL uint64_t timekeeper_settle(struct recorder *recorder);
/* For a record that was suspended: its time goes on from its last event. */
INTERNAL void timekeeper_resume(struct recorder *recorder);
/* For an event that needs no time: reads the clock only if the control has changed. */
INTERNAL void timekeeper_catch_up(struct recorder *recorder);
/* For an event that opens a zone, and reads the clock only if it does. */
INTERNAL bool timekeeper_is_recording(struct recorder *recorder);
/* Leaves the time since the last event out of every zone. */
INTERNAL void timekeeper_skip(struct recorder *recorder);
/* By the rate so far. For a clock that counts no time, it is 1. */
INTERNAL double timekeeper_ns_in_tick(const struct anchor *anchor);
/* Stores a pair of the clock's and the OS's time, from which readers derive the rate. */
INTERNAL void timekeeper_store_sample(struct anchor *anchor, struct region_moment moment);

/* In this order, a kill between the stores leaves a remainder that the reader can see. */
static ALWAYS_INLINE void charge_time(struct region_thread *thread, struct region_step *step,
                                      uint64_t now)
{
    uint64_t self_ticks = step->self_ticks + (now - thread->last_ticks);
    store_relaxed(&thread->last_ticks, now);
    store_release(&step->self_ticks, self_ticks);
}

#endif
