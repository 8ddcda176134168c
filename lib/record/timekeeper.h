/* Moves a thread's time forward, and gives what has passed to its innermost zone. */
#ifndef LAPSE_RECORD_TIMEKEEPER_H
#define LAPSE_RECORD_TIMEKEEPER_H

#include "record/recorder.h"

/* Reads the clock once, acts on the control word, charges the time, and returns the thread's. */
INTERNAL uint64_t timekeeper_settle(struct recorder *recorder);
/* Stores a pair of the clock's and the OS's time, from which readers derive the rate. */
INTERNAL void timekeeper_store_sample(struct anchor *anchor, struct region_moment moment);

static ALWAYS_INLINE uint32_t current_control_word(const struct recorder *recorder)
{
    const struct unforked *unforked = recorder->unforked;
    return load_relaxed((const uint32_t *)((uintptr_t)unforked + (uintptr_t)load_relaxed(&unforked->control_distance)));
}

/* In this order, a kill between the stores leaves a remainder that the reader can see. */
static ALWAYS_INLINE void charge_time(const struct recorder *recorder, struct region_step *step, uint64_t now)
{
    struct region_thread *thread = &recorder->thread->shared;
    uint64_t passed = now - thread->last_ticks;
    store_relaxed(&thread->last_ticks, now);
    store_release(&step->self_ticks, step->self_ticks + passed);
}

#endif
