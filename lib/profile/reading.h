/* What the reader of a region is told, and what it answers. */
#ifndef LAPSE_PROFILE_READING_H
#define LAPSE_PROFILE_READING_H

#include "profile/profile.h"

/* What the caller knows of the writer. Zero is right for a file that nobody writes. */
struct reading {
    bool is_running;
    bool skips_frames; /* only count them */
    bool keeps_timelines;
    bool knows_now; /* `now` was taken from the writer's clock just before */
    struct region_moment now;
    uint32_t pid_here; /* as in struct profile_process */
    /* Of the writer's thread that calls itself `tid`. It returns 0 if that cannot be seen. */
    uint64_t (*thread_cpu_ns)(uint32_t pid_here, uint32_t tid);
    /* May give a ZONE_CODE of the profile's last process a name, or make it a ZONE_SYMBOL. */
    void (*name_code)(struct profile *profile, struct profile_zone *zone);
};

enum read_result {
    READ_OK,
    READ_EMPTY,
    READ_FOREIGN,
    READ_NEWER,
    READ_TRUNCATED,
    READ_DAMAGED,
    READ_ALTERED,
    READ_NO_MEMORY,
    READ_TOO_MANY_PROCESSES,
    READ_TOO_MANY_THREADS,
};

#endif
