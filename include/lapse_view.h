/*
 * A live view of the program's own profile, for it to draw: a title, a table and a history.
 *
 *     lapse_view *view = lapse_view_open();
 *     for (;;) {
 *         ...
 *         LAPSE_FRAME();
 *         lapse_view_update(view);
 *         draw_text(lapse_view_title(view));
 *         for (size_t i = 0; i < lapse_view_row_count(view); i++)
 *             draw_row(lapse_view_row_at(view, i));
 *     }
 *
 * Several views can be open at once, and each is used by one thread at a time. Every function
 * accepts a NULL view. A pointer that one returns holds until the next call of that function, or
 * of one that changes the view. Texts are UTF-8 with no control characters. Later releases may add
 * fields at the end of the structures.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_VIEW_H
#define LAPSE_VIEW_H

#include "lapse.h"

typedef struct lapse_view lapse_view;

typedef enum lapse_mode {
    LAPSE_MODE_SELF,  /* zones by self time */
    LAPSE_MODE_TOTAL, /* zones by total time */
    LAPSE_MODE_TREE,  /* call paths */
    LAPSE_MODE_GRAPH  /* the chosen zone's callers, the zone, and its callees */
} lapse_mode;

/* A step is 90% shown at once, after 0.8 s, or after 2.5 s. */
typedef enum lapse_smoothing {
    LAPSE_SMOOTH_NONE,
    LAPSE_SMOOTH_FAST,
    LAPSE_SMOOTH_SLOW
} lapse_smoothing;

typedef enum lapse_role {
    LAPSE_ROLE_ZONE,
    LAPSE_ROLE_PATH,
    LAPSE_ROLE_CALLER,
    LAPSE_ROLE_CALLEE
} lapse_role;

/* Figures are for one frame. In a program without frames, they are for one second. */
typedef struct lapse_view_row {
    size_t size;
    const char *name;
    uint64_t id; /* of the zone; the same in every run, so that it can pick a colour */
    lapse_role role;
    int indent;
    double self_ns;
    double total_ns;
    double calls;
    double heat;      /* from 0 if the sorted figure is steady, to 1 */
    int max_depth;    /* of the zone's recursion; 1 without any */
    int has_children; /* whether zones were entered from it */
} lapse_view_row;

/* One zone's part of one frame. */
typedef struct lapse_view_slice {
    size_t size;
    const char *name;
    uint64_t id;
    double self_ns;
} lapse_view_slice;

/* The extremes are those of the chosen frame, or of the whole run if none is chosen. */
typedef struct lapse_view_counter {
    size_t size;
    const char *name;
    double last;
    double min;
    double max;
} lapse_view_counter;

#if LAPSE_ENABLED
#define LAPSE_VIEW_API LAPSE_API
#define LAPSE_OR_(nothing) ;
#else
#define LAPSE_VIEW_API LAPSE_STUB_
#define LAPSE_OR_(nothing)                                                                         \
    {                                                                                              \
        nothing;                                                                                   \
    }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */

/* Starts by self time, with fast smoothing. Returns NULL if there is no memory. */
LAPSE_VIEW_API lapse_view *lapse_view_open(void) LAPSE_OR_(return LAPSE_NULL_)
LAPSE_VIEW_API void lapse_view_close(lapse_view *view) LAPSE_OR_(return)
/* Takes in the frames that have ended since the last call, unless the view is paused. */
LAPSE_VIEW_API void lapse_view_update(lapse_view *view) LAPSE_OR_(return)

/* What to draw. A text is "" and a structure NULL past the end. */

LAPSE_VIEW_API const char *lapse_view_title(lapse_view *view) LAPSE_OR_(return "")
/* "ns", or what every figure called _ns counts instead, such as "cycles". */
LAPSE_VIEW_API const char *lapse_view_unit(lapse_view *view) LAPSE_OR_(return "ns")
LAPSE_VIEW_API size_t lapse_view_warning_count(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API const char *lapse_view_warning(lapse_view *view, size_t index) LAPSE_OR_(return "")
/* The columns of figures, which come before the name. A cell is a figure with its unit. */
LAPSE_VIEW_API size_t lapse_view_column_count(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API const char *lapse_view_header(lapse_view *view, size_t column) LAPSE_OR_(return "")
LAPSE_VIEW_API const char *lapse_view_cell(lapse_view *view, size_t row, size_t column) LAPSE_OR_(return "")
LAPSE_VIEW_API size_t lapse_view_row_count(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API const lapse_view_row *lapse_view_row_at(lapse_view *view, size_t row) LAPSE_OR_(return LAPSE_NULL_)
LAPSE_VIEW_API const lapse_view_counter *lapse_view_counter_at(lapse_view *view, size_t index) LAPSE_OR_(return LAPSE_NULL_)

/* Modes and the cursor. The cursor stays with its row when rows change places. */

LAPSE_VIEW_API lapse_mode lapse_view_mode(lapse_view *view) LAPSE_OR_(return LAPSE_MODE_SELF)
LAPSE_VIEW_API void lapse_view_set_mode(lapse_view *view, lapse_mode mode) LAPSE_OR_(return)
LAPSE_VIEW_API size_t lapse_view_cursor(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API void lapse_view_set_cursor(lapse_view *view, size_t row) LAPSE_OR_(return)
LAPSE_VIEW_API void lapse_view_move_cursor(lapse_view *view, int rows) LAPSE_OR_(return)
/* Shows the call graph of the cursor's zone. */
LAPSE_VIEW_API void lapse_view_select(lapse_view *view) LAPSE_OR_(return)
/* Shows the call graph of the heaviest caller of the graph's zone, or else of the cursor's. */
LAPSE_VIEW_API void lapse_view_go_to_parent(lapse_view *view) LAPSE_OR_(return)

/* Time. Going to a frame pauses the view and shows that frame without smoothing. */

LAPSE_VIEW_API lapse_smoothing lapse_view_smoothing(lapse_view *view) LAPSE_OR_(return LAPSE_SMOOTH_FAST)
LAPSE_VIEW_API void lapse_view_set_smoothing(lapse_view *view, lapse_smoothing smoothing) LAPSE_OR_(return)
LAPSE_VIEW_API int lapse_view_is_paused(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API void lapse_view_set_paused(lapse_view *view, int paused) LAPSE_OR_(return)
/* The chosen frame's place in the history; 0 is the newest. */
LAPSE_VIEW_API size_t lapse_view_frames_ago(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API void lapse_view_go_to_frame(lapse_view *view, size_t frames_ago) LAPSE_OR_(return)
/* Forward in time, or back if `frames` is negative. */
LAPSE_VIEW_API void lapse_view_step(lapse_view *view, int frames) LAPSE_OR_(return)
LAPSE_VIEW_API void lapse_view_go_to_slowest(lapse_view *view) LAPSE_OR_(return)

/* The history, for a stacked graph. Slices come in the same order in every frame. */

LAPSE_VIEW_API size_t lapse_view_frame_count(lapse_view *view) LAPSE_OR_(return 0)
LAPSE_VIEW_API double lapse_view_frame_ns(lapse_view *view, size_t frames_ago) LAPSE_OR_(return 0)
LAPSE_VIEW_API const lapse_view_slice *lapse_view_slice_at(lapse_view *view, size_t frames_ago, size_t index) LAPSE_OR_(return LAPSE_NULL_)

/* clang-format on */

#ifdef __cplusplus
}
#endif

#if !LAPSE_ENABLED
#pragma GCC diagnostic pop
#endif

#endif /* LAPSE_VIEW_H */
