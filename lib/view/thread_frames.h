/* Deals a process's frames out among its threads, so that a table for each need not read all. */
#ifndef LAPSE_VIEW_THREAD_FRAMES_H
#define LAPSE_VIEW_THREAD_FRAMES_H

#include "profile/profile.h"

struct thread_frames {
    const struct profile_process *process;
    struct thread_share *shares; /* one for each of its threads */
    struct history chosen;
};

/* Returns false if memory runs out. It must be freed either way. */
INTERNAL bool thread_frames_deal(struct thread_frames *frames, const struct profile *profile,
                                 uint32_t process);
/* The frames with only the steps of this one of the profile's threads, until the next call. */
INTERNAL const struct history *thread_frames_choose(struct thread_frames *frames, uint32_t thread);
INTERNAL void thread_frames_free(struct thread_frames *frames);

#endif
