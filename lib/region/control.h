/*
 * Switches recording and clears, from any thread or process. Nobody waits: a change fills a slot
 * and then names it in the control word, and each thread acts on it at its next event.
 */
#ifndef LAPSE_REGION_CONTROL_H
#define LAPSE_REGION_CONTROL_H

#include "region/layout.h"

struct control {
    uint32_t word;
    struct region_control state;
};

/* A nudge changes nothing, but sends each thread's next event down the general path. */
enum control_change { CONTROL_OFF, CONTROL_ON, CONTROL_CLEAR, CONTROL_NUDGE };

INTERNAL void control_start(struct region_live *live, struct region_moment start, bool recording);
INTERNAL struct control control_read(const struct region_live *live);
INTERNAL void control_apply(struct region_header *header, enum control_change change,
                            struct region_moment now, bool is_untimed);

/* A thread's own time, as another thread or process sees it. */
struct thread_time {
    uint64_t origin; /* when its figures began */
    uint64_t now;
    bool is_cleared; /* it has yet to act on a clear, so its figures count as zero */
};

/* Without `recorded_now`, the thread's time stands at its last event. */
INTERNAL struct thread_time control_thread_time(const struct control *control,
                                                const struct region_thread *thread,
                                                const uint64_t *recorded_now);

/* Of the live region that begins at `base`. */
static inline uint32_t control_word_of(const void *base)
{
    return load_acquire(&REGION_AT(region_live, base, REGION_LIVE_OFFSET)->control_word);
}

static inline bool control_is_recording(const struct control *control)
{
    return (control->word & CONTROL_RECORDING) != 0;
}

/* Converts the clock's time to recorded time. */
static inline uint64_t control_recorded(const struct control *control, uint64_t ticks)
{
    uint64_t since = control_is_recording(control) ? ticks - control->state.changed_ticks : 0;
    return control->state.changed_recorded + since;
}

#endif
