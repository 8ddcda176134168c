/* The public view: the viewer's state, handed out in structures that can grow. */
#include "api/own_profile.h"
#include "lapse_view.h"
#include "os/floats.h"
#include "view/columns.h"
#include "view/viewer.h"

#include <errno.h>
#include <stdlib.h>

struct shown_text {
    char *safe;
    uint64_t hash;
};

struct lapse_view {
    struct viewer viewer;
    ARRAY_OF(struct shown_text) texts; /* for each of the profile's, once it has been asked for */
    zone_slices slices;
    const uint8_t *sliced_entries; /* of the frame that the slices are of */
    struct table_layout layout;
    struct quantity cell;
    lapse_view_row row;
    lapse_view_slice slice;
    lapse_view_counter counter;
};

static struct reading observe_own_process(void *anchor)
{
    own_profile_settle();
    return own_profile_reading(anchor);
}

lapse_view *lapse_view_open(void)
{
    HOLD_FLOATS();
    int host_errno = errno;
    struct anchor *anchor = own_profile_settle();
    lapse_view *view = anchor ? calloc(1, sizeof *view) : NULL;
    if (view) {
        view->layout = columns_in(IN_OVERLAY, NULL);
        view->viewer.follower.region = (struct live_region){
            anchor->region.shared.memory, anchor->region.capacity, observe_own_process, anchor};
    }
    if (view && viewer_start(&view->viewer) != READ_OK) {
        lapse_view_close(view);
        view = NULL;
    }
    errno = host_errno;
    return view;
}

void lapse_view_close(lapse_view *view)
{
    if (!view)
        return;
    for (uint32_t i = 0; i < view->texts.count; i++)
        free(view->texts.at[i].safe);
    free(view->texts.at);
    free(view->slices.at);
    viewer_free(&view->viewer);
    free(view);
}

void lapse_view_update(lapse_view *view)
{
    HOLD_FLOATS();
    if (!view)
        return;
    int host_errno = errno;
    view->sliced_entries = NULL;
    viewer_update(&view->viewer, false);
    errno = host_errno;
}

static struct shown_text shown_text(lapse_view *view, uint32_t index)
{
    static char unknown[] = "?";
    if (!ARRAY_FILL(view->texts, index + 1))
        return (struct shown_text){unknown, 0};
    struct shown_text *shown = &view->texts.at[index];
    struct text text = view->viewer.follower.profile.texts.at[index];
    if (!shown->safe)
        *shown = (struct shown_text){safe_text(text, KEEP_NO_CONTROLS),
                                     hash_bytes(0, text.bytes, text.length)};
    return shown->safe ? *shown : (struct shown_text){unknown, shown->hash};
}

/* An id comes from what makes the zone itself: its name, and a function's file. */
static const char *identify_zone(lapse_view *view, const struct summary *summary, uint32_t index,
                                 uint64_t *id)
{
    *id = 0;
    if (index == 0)
        return summary_zone_name(summary, 0).bytes;
    const struct profile_zone *zone = &summary->profile->zones.at[summary->zones.at[index].id];
    struct shown_text name = shown_text(view, zone->name);
    *id = name.hash + (zone->kind == ZONE_FUNCTION && zone->file != NO_INDEX
                           ? shown_text(view, zone->file).hash
                           : 0);
    return name.safe;
}

const char *lapse_view_title(lapse_view *view)
{
    return view ? view->viewer.title : "";
}

const char *lapse_view_unit(lapse_view *view)
{
    return quantity_unit_name(view ? profile_unit(&view->viewer.follower.profile) : "");
}

size_t lapse_view_warning_count(lapse_view *view)
{
    return view ? view->viewer.follower.notices.count : 0;
}

const char *lapse_view_warning(lapse_view *view, size_t index)
{
    return index < lapse_view_warning_count(view) ? view->viewer.follower.notices.at[index].text
                                                  : "";
}

size_t lapse_view_column_count(lapse_view *view)
{
    return view ? view->layout.count : 0;
}

const char *lapse_view_header(lapse_view *view, size_t column)
{
    return column < lapse_view_column_count(view) ? view->layout.columns[column]->header : "";
}

size_t lapse_view_row_count(lapse_view *view)
{
    return view ? view->viewer.rows.list.count : 0;
}

const char *lapse_view_cell(lapse_view *view, size_t row, size_t column)
{
    HOLD_FLOATS();
    if (row >= lapse_view_row_count(view) || column >= lapse_view_column_count(view))
        return "";
    view->cell = column_text(view->layout.columns[column], view->viewer.summary,
                             &view->viewer.rows.list.at[row]);
    return view->cell.text;
}

const lapse_view_row *lapse_view_row_at(lapse_view *view, size_t row)
{
    HOLD_FLOATS();
    static const lapse_role roles[] = {[ROW_ZONE] = LAPSE_ROLE_ZONE,
                                       [ROW_PATH] = LAPSE_ROLE_PATH,
                                       [ROW_CALLER] = LAPSE_ROLE_CALLER,
                                       [ROW_CALLEE] = LAPSE_ROLE_CALLEE};
    if (row >= lapse_view_row_count(view))
        return NULL;
    const struct summary *summary = view->viewer.summary;
    const struct row *own = &view->viewer.rows.list.at[row];
    view->row = (lapse_view_row){.size = sizeof view->row,
                                 .role = roles[own->role],
                                 .indent = (int)own->indent,
                                 .self_ns = summary_value(summary, own->figures.self),
                                 .total_ns = summary_value(summary, own->figures.total),
                                 .calls = summary_value(summary, own->figures.calls),
                                 .heat = own->figures.heat,
                                 .max_depth = (int)summary->zones.at[own->zone].max_depth,
                                 .has_children = own->has_children};
    view->row.name = identify_zone(view, summary, own->zone, &view->row.id);
    return &view->row;
}

const lapse_view_counter *lapse_view_counter_at(lapse_view *view, size_t index)
{
    if (!view || index >= view->viewer.counters.count)
        return NULL;
    const struct profile_counter *own = &view->viewer.counters.at[index];
    view->counter = (lapse_view_counter){sizeof view->counter, shown_text(view, own->name).safe,
                                         own->values.last, own->values.min, own->values.max};
    return &view->counter;
}

lapse_mode lapse_view_mode(lapse_view *view)
{
    return view ? (lapse_mode)view->viewer.mode : LAPSE_MODE_SELF;
}

void lapse_view_set_mode(lapse_view *view, lapse_mode mode)
{
    HOLD_FLOATS();
    if (view && (unsigned)mode < VIEWER_MODES)
        viewer_set_mode(&view->viewer, (enum viewer_mode)mode);
}

size_t lapse_view_cursor(lapse_view *view)
{
    return view ? view->viewer.cursor : 0;
}

void lapse_view_set_cursor(lapse_view *view, size_t row)
{
    if (view)
        viewer_set_cursor(&view->viewer, (int64_t)smaller_of(row, INT32_MAX));
}

void lapse_view_move_cursor(lapse_view *view, int rows)
{
    if (view)
        viewer_set_cursor(&view->viewer, (int64_t)view->viewer.cursor + rows);
}

void lapse_view_select(lapse_view *view)
{
    HOLD_FLOATS();
    if (view)
        viewer_select(&view->viewer);
}

void lapse_view_go_to_parent(lapse_view *view)
{
    HOLD_FLOATS();
    if (view)
        viewer_go_to_parent(&view->viewer);
}

lapse_smoothing lapse_view_smoothing(lapse_view *view)
{
    return view ? (lapse_smoothing)view->viewer.follower.smoothing : LAPSE_SMOOTH_FAST;
}

void lapse_view_set_smoothing(lapse_view *view, lapse_smoothing smoothing)
{
    HOLD_FLOATS();
    if (!view || (unsigned)smoothing >= SMOOTHINGS)
        return;
    view->sliced_entries = NULL;
    viewer_set_smoothing(&view->viewer, (enum smoothing)smoothing);
}

int lapse_view_is_paused(lapse_view *view)
{
    return view && view->viewer.is_paused;
}

void lapse_view_set_paused(lapse_view *view, int paused)
{
    HOLD_FLOATS();
    if (view)
        viewer_set_paused(&view->viewer, paused != 0);
}

size_t lapse_view_frames_ago(lapse_view *view)
{
    return view ? view->viewer.frames_ago : 0;
}

void lapse_view_go_to_frame(lapse_view *view, size_t frames_ago)
{
    HOLD_FLOATS();
    if (view)
        viewer_go_to_frame(&view->viewer, (int64_t)smaller_of(frames_ago, INT32_MAX));
}

void lapse_view_step(lapse_view *view, int frames)
{
    HOLD_FLOATS();
    if (view)
        viewer_go_to_frame(&view->viewer, (int64_t)view->viewer.frames_ago - frames);
}

void lapse_view_go_to_slowest(lapse_view *view)
{
    HOLD_FLOATS();
    if (view)
        viewer_go_to_slowest(&view->viewer);
}

size_t lapse_view_frame_count(lapse_view *view)
{
    return view ? viewer_frame_count(&view->viewer) : 0;
}

double lapse_view_frame_ns(lapse_view *view, size_t frames_ago)
{
    return frames_ago < lapse_view_frame_count(view)
               ? (double)viewer_frame_ns(&view->viewer, (uint32_t)frames_ago)
               : 0;
}

const lapse_view_slice *lapse_view_slice_at(lapse_view *view, size_t frames_ago, size_t index)
{
    HOLD_FLOATS();
    if (frames_ago >= lapse_view_frame_count(view))
        return NULL;
    const struct playback *playback = &view->viewer.follower.playback;
    const struct frame *frame =
        history_frame_ago(follower_history(&view->viewer.follower), (uint32_t)frames_ago);
    if (view->sliced_entries != frame->entries)
        view->sliced_entries =
            playback_slice_frame(playback, frame, &view->slices) ? frame->entries : NULL;
    if (!view->sliced_entries || index >= view->slices.count)
        return NULL;
    view->slice = (lapse_view_slice){.size = sizeof view->slice,
                                     .self_ns = (double)view->slices.at[index].self_ns};
    view->slice.name =
        identify_zone(view, &playback->summary, view->slices.at[index].zone, &view->slice.id);
    return &view->slice;
}
