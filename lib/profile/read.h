/* The one reader of regions: live, left by a dead process, or saved. It trusts nothing in them. */
#ifndef LAPSE_PROFILE_READ_H
#define LAPSE_PROFILE_READ_H

#include "profile/profile.h"
#include "profile/read_result.h"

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

/* Adds each process in `bytes`, which must be aligned to 8. After an error, it has added none. */
INTERNAL enum read_result profile_read(struct profile *profile, const void *bytes, size_t size,
                                       const struct reading *reading);
/* Adds to `history` the frames that a live region has gained, or empties it after a clear. */
INTERNAL enum read_result profile_read_new_frames(struct history *history, const void *bytes,
                                                  size_t size);
/* Checks only the first header. */
INTERNAL enum read_result profile_check_header(const void *bytes, size_t size);

#endif
