/* A profile's timelines as tracks of calls that nest rightly, whatever was cut off or left open. */
#ifndef LAPSE_ANALYSIS_TIMELINE_H
#define LAPSE_ANALYSIS_TIMELINE_H

#include "profile/profile.h"

/* Times are in the report's unit, from the start of the first process. */
struct timeline_call {
    uint64_t start;
    uint64_t end;
    uint32_t zone;                     /* the profile's index */
    uint32_t depth;                    /* 0 for the outermost that the track holds */
    bool is_open;                      /* it had not ended */
    const struct profile_label *label; /* or NULL */
};

struct timeline_track {
    const struct profile_thread *thread;
    const struct profile_timeline *source;
    bool is_slow_call; /* which is the first call; otherwise these are the thread's latest */
    bool is_cut;       /* the earliest calls are missing */
    ARRAY_OF(struct timeline_call) calls; /* each before those inside it, and siblings in order */
};

/* The threads' latest calls come first, then the slow calls, the slowest first. */
typedef ARRAY_OF(struct timeline_track) timeline_tracks;

/* Returns false if memory runs out. The tracks must be freed either way. */
bool timeline_build(timeline_tracks *tracks, const struct profile *profile);
void timeline_free(timeline_tracks *tracks);
/* The order of two tracks in that list, for qsort. */
int timeline_order(const void *left, const void *right);
/* Places one of a process's times, such as its history's `end_ticks`, among those of the tracks.
 * `first_start` is from profile_first_start. */
uint64_t timeline_time(uint64_t first_start, const struct profile_process *process, uint64_t ticks);

#endif
