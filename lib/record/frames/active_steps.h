/*
 * Each thread lists the steps that frames must look at, so that a frame pays nothing for the rest.
 *
 * The thread that ends a frame marks a step that has long gained nothing as STEP_IDLE, and at a
 * later frame takes it off the list. The mark keeps the step's own thread off the hot path, and on
 * the general path that thread puts the step back. It only ever adds to the front of the list.
 */
#ifndef LAPSE_RECORD_FRAMES_ACTIVE_STEPS_H
#define LAPSE_RECORD_FRAMES_ACTIVE_STEPS_H

#include "record/state/open_zones.h"

/* A new step starts at this count, as most of what runs at start-up never runs again. */
enum { MOST_IDLE_FRAMES = 64 };

/* For the step's own thread, before it enters a step that is marked. */
static inline void active_steps_add(struct recorder *recorder, uint32_t offset)
{
    struct region_step *step = step_at(recorder, offset);
    uint8_t marks = STEP_IDLE | STEP_UNLISTED;
    if (__atomic_fetch_and(&step->flags, (uint8_t)~marks, __ATOMIC_ACQ_REL) & STEP_UNLISTED) {
        step->framed.link = recorder->thread->first_active;
        store_release(&recorder->thread->first_active, offset);
    }
}

/* An open step gains time with no new entry, and so may the one that is about to be entered. */
static inline void active_steps_keep_open(void *base, const struct thread_record *thread)
{
    const struct region_open_zone *top =
        REGION_AT(region_open_zone, base, load_acquire(&thread->shared.top));
    for (const struct region_open_zone *zone = top + 1;; zone--) {
        uint64_t step_and_flags = load_acquire(&zone->step_and_flags);
        if (step_and_flags >> 32 & OPEN_ROOT)
            return;
        if (step_and_flags != 0)
            REGION_AT(region_step, base, (uint32_t)step_and_flags)->idle_frames = 0;
    }
}

/*
 * For a step that is idle and not open. Returns whether it has left the list. Another thread may be
 * past its look at the flags, so its step stays until a later frame has seen its stack.
 */
static inline bool active_steps_drop(struct region_step *step, bool is_of_own_thread)
{
    uint8_t flags = __atomic_fetch_or(&step->flags, STEP_IDLE, __ATOMIC_SEQ_CST);
    uint8_t marked = flags | STEP_IDLE;
    return (is_of_own_thread || flags == marked) &&
           compare_and_swap(&step->flags, &marked, marked | STEP_UNLISTED);
}

#endif
