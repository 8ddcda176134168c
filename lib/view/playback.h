/* Fills a summary with the figures of one frame, or with the moving average of many. */
#ifndef LAPSE_VIEW_PLAYBACK_H
#define LAPSE_VIEW_PLAYBACK_H

#include "view/rows.h"

enum smoothing { SMOOTHING_NONE, SMOOTHING_FAST, SMOOTHING_SLOW, SMOOTHINGS };

/* Of calls, self and total time. */
struct moving_average {
    double means[3];
    double squares[3];
};

typedef ARRAY_OF(struct moving_average) moving_averages;

struct playback {
    struct summary summary;
    uint32_t process;
    uint32_t thread;                   /* only this one of the profile's counts; NO_INDEX is all */
    uint32_t column;                   /* of the measure, in that process */
    bool has_own_frames;               /* which hold no other thread's steps */
    bool is_per_second;                /* frames are stretches of any length, shown as rates */
    ARRAY_OF(struct step_place) steps; /* the root, for those of a thread that does not count */
    struct index_map steps_by_offset;
    moving_averages zones, edges, nodes;
    double average_frame_ns;
    double average_left_out_ns;
    double usual_frame_ns; /* the plain mean of the last few hundred */
    uint64_t frames_averaged;
};

/* Zones, nodes and edges keep their indexes. These return false without memory. */
INTERNAL bool playback_start(struct playback *playback, const struct profile *profile,
                             uint32_t process, uint32_t thread);
/* For frames that hold only this thread's steps. */
INTERNAL bool playback_start_alone(struct playback *playback, const struct profile *profile,
                                   uint32_t process, uint32_t thread);
/* Takes in the steps that the profile has gained since it was last read. */
INTERNAL bool playback_learn_steps(struct playback *playback);
INTERNAL void playback_free(struct playback *playback);

/* Returns false if the frame has steps that are not learnt yet, which are left out. */
INTERNAL bool playback_show_frame(struct playback *playback, const struct frame *frame);
/* Adds the frame that is shown to the averages. */
INTERNAL void playback_average_frame(struct playback *playback, const struct frame *frame,
                                     enum smoothing smoothing);
INTERNAL void playback_average_history(struct playback *playback, const struct history *history,
                                       enum smoothing smoothing);
/* Heat is that of the figure that `query` sorts by. */
INTERNAL void playback_show_average(struct playback *playback, const struct row_query *query);

static inline bool playback_frames_hold(const struct measure *measure)
{
    return (measure->known & KNOWN_ON_TRACKS) ||
           (strcmp(measure->name, CALLS_NAME) == 0 && !(measure->known & KNOWN_IN_PART));
}

static inline bool playback_shows_frame_lengths(const struct playback *playback)
{
    return !playback->is_per_second && (playback->summary.measure.known & KNOWN_ON_TRACKS);
}

INTERNAL const char *smoothing_name(enum smoothing smoothing);

struct zone_slice {
    uint64_t self_ns; /* of the measure */
    uint32_t zone;
};

typedef ARRAY_OF(struct zone_slice) zone_slices;

/* Lists the zones with self time in the frame, in the summary's order, and leaves that as it is. */
INTERNAL bool playback_slice_frame(const struct playback *playback, const struct frame *frame,
                                   zone_slices *slices);

#endif
