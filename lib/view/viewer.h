/* The live view that front ends draw: a mode, a cursor and a chosen frame over a follower. */
#ifndef LAPSE_VIEW_VIEWER_H
#define LAPSE_VIEW_VIEWER_H

#include "view/counters.h"
#include "view/follower.h"

enum viewer_mode { VIEWER_SELF, VIEWER_TOTAL, VIEWER_TREE, VIEWER_GRAPH, VIEWER_MODES };

/* Front ends may set the first group of fields, and then call viewer_build. */
struct viewer {
    enum viewer_mode mode;
    bool is_paused;
    bool shows_whole_run; /* the sums since the start, in place of frames */
    char search[64];      /* only zones whose name holds this, in any letter case */

    struct follower follower;
    bool shows_one_frame;
    uint32_t frames_ago;
    uint32_t chosen_zone; /* of the profile, for the graph; NO_INDEX is the heaviest */
    uint32_t cursor;
    bool cursor_is_held; /* it stays with its row when rows change places */
    struct row held_row; /* with the zone's index in the profile, which outlasts any summary */
    struct zone_labels labels;
    struct summary whole_run;
    const struct summary *summary; /* that the rows are of */
    struct rows rows;
    counter_list counters;
    char title[424];
};

/* Set up the follower as follower_start says, and leave the rest zero. It must not move. */
INTERNAL enum read_result viewer_start(struct viewer *viewer);
INTERNAL void viewer_free(struct viewer *viewer);
/* Catches up unless it is paused, and builds. */
INTERNAL enum read_result viewer_update(struct viewer *viewer, bool reads_all);

/* These leave the rows and the title up to date. Without memory there are no rows. */
INTERNAL void viewer_build(struct viewer *viewer);
INTERNAL void viewer_set_mode(struct viewer *viewer, enum viewer_mode mode);
INTERNAL void viewer_set_smoothing(struct viewer *viewer, enum smoothing smoothing);
INTERNAL void viewer_set_thread(struct viewer *viewer, uint32_t thread);
INTERNAL void viewer_set_measure(struct viewer *viewer, const char *name);
INTERNAL void viewer_set_paused(struct viewer *viewer, bool is_paused);
INTERNAL void viewer_set_cursor(struct viewer *viewer, int64_t row);
/* Shows the call graph of the cursor's zone. */
INTERNAL void viewer_select(struct viewer *viewer);
/* Shows the call graph of the heaviest caller of the graph's zone, or else of the cursor's. */
INTERNAL void viewer_go_to_parent(struct viewer *viewer);
/* These two pause, and show the frame as it was, without smoothing. */
INTERNAL void viewer_go_to_frame(struct viewer *viewer, int64_t frames_ago);
INTERNAL void viewer_go_to_slowest(struct viewer *viewer);

INTERNAL uint32_t viewer_frame_count(const struct viewer *viewer);
INTERNAL uint64_t viewer_frame_ns(const struct viewer *viewer, uint32_t frames_ago);
/* What a graph of the history shows: a frame's length, or else how much its zones have. */
INTERNAL double viewer_frame_weight_ns(const struct viewer *viewer, uint32_t frames_ago);

#endif
