/* Follows a profile over time: keeps its own frames and averages, and takes in what is new. */
#ifndef LAPSE_VIEW_FOLLOWER_H
#define LAPSE_VIEW_FOLLOWER_H

#include "profile/read.h"
#include "view/notices.h"
#include "view/playback.h"
#include "view/seconds.h"

/* A region that a process is writing. */
struct live_region {
    const void *bytes; /* NULL for a profile that never changes */
    size_t size;
    struct reading (*observe)(void *context);
    void *context;
};

struct follower {
    struct live_region region;
    struct profile profile;
    notice_list notices;
    struct history frames;  /* the program's own */
    struct history seconds; /* while it has none, or they lack the measure */
    struct seconds second_maker;
    struct playback playback;
    enum smoothing smoothing;
    uint32_t thread;       /* NO_INDEX is all */
    uint32_t control_word; /* when the whole profile was last read */
    uint64_t second_os_ns; /* when the current second began */
};

/* Set `region`, or else `profile`, and leave the rest zero. It must not move afterward. */
INTERNAL enum read_result follower_start(struct follower *follower);
/* Takes in new frames. Unless asked to, it reads the rest only once a second, or when it must. */
INTERNAL enum read_result follower_catch_up(struct follower *follower, bool reads_all);
/*
 * For a caller that has put a newer reading into `profile`: what it has gained becomes a second.
 * Its steps must have kept their offsets.
 */
INTERNAL enum read_result follower_take_reading(struct follower *follower);
/* Starts the averages anew from the history, after a change to `smoothing`, `thread` or the
 * profile's `event`. */
INTERNAL enum read_result follower_restart(struct follower *follower);
INTERNAL void follower_free(struct follower *follower);

static inline bool follower_uses_frames(const struct follower *follower)
{
    return follower->frames.count > 0 && playback_frames_hold(profile_measure(&follower->profile));
}

static inline const struct history *follower_history(const struct follower *follower)
{
    return follower_uses_frames(follower) ? &follower->frames : &follower->seconds;
}

static inline const struct profile_process *follower_process(const struct follower *follower)
{
    return &follower->profile.processes.at[follower->playback.process];
}

#endif
