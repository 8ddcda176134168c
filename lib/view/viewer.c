#include "view/viewer.h"

#include "os/os.h"
#include "text/quantity.h"

#include <stdlib.h>

static const struct {
    const char *name;
    enum view_kind view;
    enum sort_key sort;
} viewer_modes[VIEWER_MODES] = {
    {"by self", VIEW_FLAT, SORT_SELF},
    {"by total", VIEW_FLAT, SORT_TOTAL},
    {"tree", VIEW_TREE, SORT_TOTAL},
    {"call graph", VIEW_GRAPH, SORT_TOTAL},
};

uint32_t viewer_frame_count(const struct viewer *viewer)
{
    return follower_history(&viewer->follower)->frames.count;
}

uint64_t viewer_frame_ns(const struct viewer *viewer, uint32_t frames_ago)
{
    const struct follower *follower = &viewer->follower;
    return profile_ticks_to_ns(follower_process(follower),
                               history_frame_ago(follower_history(follower), frames_ago)->ticks);
}

double viewer_frame_weight_ns(const struct viewer *viewer, uint32_t frames_ago)
{
    const struct playback *playback = &viewer->follower.playback;
    double length_ns = (double)viewer_frame_ns(viewer, frames_ago);
    double in_zones_ns = 0;
    zone_slices slices = {NULL, 0, 0};
    if (playback_shows_frame_lengths(playback) || (playback->is_per_second && length_ns == 0))
        return length_ns;
    if (playback_slice_frame(
            playback, history_frame_ago(follower_history(&viewer->follower), frames_ago), &slices))
        for (uint32_t i = 0; i < slices.count; i++)
            in_zones_ns += (double)slices.at[i].self_ns;
    free(slices.at);
    return playback->is_per_second ? in_zones_ns * NS_PER_SECOND / length_ns : in_zones_ns;
}

static bool is_showing_whole_run(const struct viewer *viewer)
{
    return viewer->shows_whole_run || viewer_frame_count(viewer) == 0;
}

/* What follows the mode's name. A clock that does not count time still has that name. */
static const char *viewer_mode_detail(const struct viewer *viewer)
{
    const struct measure *measure = &viewer->summary->measure;
    if (viewer_modes[viewer->mode].view == VIEW_FLAT)
        return (measure->known & KNOWN_ON_TRACKS) && measure->unit[0] ? "cost" : measure->name;
    if (viewer->mode == VIEWER_TREE && summary_shows_counts(viewer->summary))
        return "(paths are unknown)";
    return viewer->mode == VIEWER_TREE && !summary_knows_paths(viewer->summary) ? "(an estimate)"
                                                                                : "";
}

static void write_viewer_title(struct viewer *viewer)
{
    const struct follower *follower = &viewer->follower;
    const struct measure *measure = &viewer->summary->measure;
    double elapsed_ns = summary_value(viewer->summary, viewer->summary->elapsed);
    const char *detail = viewer_mode_detail(viewer);
    const char *counted = measure->known & KNOWN_ON_TRACKS ? measure->unit : measure->name;
    char span[144];
    char moment[40];
    char own[40] = "";
    if (is_showing_whole_run(viewer))
        snprintf(span, sizeof span, "whole run of %s", summary_amount(viewer->summary).text);
    else if (follower->playback.is_per_second)
        snprintf(span, sizeof span, "%s%sfor each second", counted, counted[0] ? " " : "");
    else if (measure->unit[0])
        snprintf(span, sizeof span, "%s/frame", summary_amount(viewer->summary).text);
    else
        snprintf(span, sizeof span, "%.16s ms/frame   %.16s fps",
                 quantity_number(elapsed_ns / 1e6).text,
                 quantity_number(elapsed_ns > 0 ? NS_PER_SECOND / elapsed_ns : 0).text);
    if (viewer->shows_one_frame)
        snprintf(moment, sizeof moment, "   %u %s%s ago", viewer->frames_ago,
                 follower->playback.is_per_second ? "second" : "frame",
                 viewer->frames_ago == 1 ? "" : "s");
    else
        snprintf(moment, sizeof moment, "   smoothing: %s", smoothing_name(follower->smoothing));
    if (viewer->summary->left_out > viewer->summary->elapsed / 100)
        snprintf(own, sizeof own, "   %.24s in lapse",
                 summary_cost(viewer->summary, viewer->summary->left_out).text);
    snprintf(viewer->title, sizeof viewer->title, "%s%s   %s%s%s%s%s%s", span, own,
             viewer_modes[viewer->mode].name, detail[0] ? " " : "", detail,
             is_showing_whole_run(viewer) ? "" : moment, viewer->is_paused ? "   paused" : "",
             follower_process(follower)->is_paused ? "   recording is off" : "");
}

static bool fill_viewer_figures(struct viewer *viewer, const struct row_query *query)
{
    struct follower *follower = &viewer->follower;
    summary_free(&viewer->whole_run);
    viewer->summary = &follower->playback.summary;
    if (is_showing_whole_run(viewer)) {
        bool is_all = follower->thread == NO_INDEX;
        viewer->summary = &viewer->whole_run;
        return summary_build(&viewer->whole_run, &follower->profile, is_all ? 0 : follower->thread,
                             is_all ? follower->profile.threads.count : 1) &&
               counters_of_profile(&viewer->counters, &follower->profile);
    }
    const struct frame *frame = history_frame_ago(follower_history(follower), viewer->frames_ago);
    bool knows_all = true;
    if (viewer->shows_one_frame)
        playback_show_frame(&follower->playback, frame);
    else
        playback_show_average(&follower->playback, query);
    if (!counters_of_frame(&viewer->counters, follower_process(follower), frame, &knows_all))
        return false;
    if (!viewer->shows_one_frame)
        counters_widen_to_run(&viewer->counters, follower_process(follower));
    return true;
}

static bool contains_in_any_case(const char *text, const char *part)
{
    for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (*text == '\0')
            return false;
    return true;
}

/* Returns a flag for each of the profile's zones, to be freed. */
static bool *choose_viewer_zones(const struct viewer *viewer)
{
    const struct profile *profile = &viewer->follower.profile;
    bool *chosen = calloc(profile->zones.count + 1, sizeof *chosen);
    for (uint32_t i = 0; chosen && i < profile->zones.count; i++)
        chosen[i] = viewer->mode == VIEWER_GRAPH
                        ? i == viewer->chosen_zone
                        : contains_in_any_case(profile_zone_name(profile, i).bytes, viewer->search);
    return chosen;
}

/* Of several paths to the zone, the one with the same place in the summary wins. */
static void follow_held_row(struct viewer *viewer)
{
    const struct rows *rows = &viewer->rows;
    const struct row *held = &viewer->held_row;
    for (uint32_t i = 0; viewer->cursor_is_held && i < rows->list.count; i++) {
        const struct row *row = &rows->list.at[i];
        if (row->role != held->role || row->indent != held->indent ||
            viewer->summary->zones.at[row->zone].id != held->zone)
            continue;
        viewer->cursor = i;
        if (row->source == held->source)
            break;
    }
    viewer->cursor =
        (uint32_t)smaller_of(viewer->cursor, rows->list.count ? rows->list.count - 1 : 0);
}

void viewer_build(struct viewer *viewer)
{
    struct row_query query = {.view = viewer_modes[viewer->mode].view,
                              .sort = viewer_modes[viewer->mode].sort};
    bool narrows =
        viewer->mode == VIEWER_GRAPH ? viewer->chosen_zone != NO_INDEX : viewer->search[0] != '\0';
    bool *chosen = narrows ? choose_viewer_zones(viewer) : NULL;
    query.chosen = chosen;
    viewer->frames_ago = viewer->frames_ago < viewer_frame_count(viewer) ? viewer->frames_ago : 0;
    if (!fill_viewer_figures(viewer, &query) ||
        !zone_labels_build(&viewer->labels, &viewer->follower.profile, NULL) ||
        !rows_build(&viewer->rows, viewer->summary, &query))
        viewer->rows.list.count = 0;
    viewer->whole_run.labels = viewer->follower.playback.summary.labels = &viewer->labels;
    free(chosen);
    /* A clear has taken the graph's zone away. */
    if (viewer->mode == VIEWER_GRAPH && narrows && viewer->rows.list.count == 0) {
        viewer->chosen_zone = NO_INDEX;
        viewer_build(viewer);
    }
    follow_held_row(viewer);
    write_viewer_title(viewer);
}

enum read_result viewer_start(struct viewer *viewer)
{
    viewer->chosen_zone = NO_INDEX;
    enum read_result result = follower_start(&viewer->follower);
    if (result == READ_OK)
        viewer_build(viewer);
    return result;
}

enum read_result viewer_update(struct viewer *viewer, bool reads_all)
{
    enum read_result result =
        viewer->is_paused ? READ_OK : follower_catch_up(&viewer->follower, reads_all);
    if (result == READ_OK)
        viewer_build(viewer);
    else
        viewer->rows.list.count = 0;
    return result;
}

void viewer_free(struct viewer *viewer)
{
    follower_free(&viewer->follower);
    summary_free(&viewer->whole_run);
    zone_labels_free(&viewer->labels);
    rows_free(&viewer->rows);
    free(viewer->counters.at);
}

static void show_graph_of(struct viewer *viewer, uint32_t zone)
{
    viewer->chosen_zone = viewer->summary->zones.at[zone].id;
    viewer->mode = VIEWER_GRAPH;
    viewer->cursor_is_held = false;
    viewer_build(viewer);
    for (uint32_t i = 0; i < viewer->rows.list.count; i++)
        if (viewer->rows.list.at[i].role == ROW_ZONE)
            viewer_set_cursor(viewer, i);
}

void viewer_select(struct viewer *viewer)
{
    if (viewer->rows.list.count > 0 && viewer->rows.list.at[viewer->cursor].zone != 0)
        show_graph_of(viewer, viewer->rows.list.at[viewer->cursor].zone);
}

void viewer_go_to_parent(struct viewer *viewer)
{
    const struct summary *summary = viewer->summary;
    const struct summary_edge *heaviest = NULL;
    if (viewer->rows.list.count == 0)
        return;
    uint32_t zone = viewer->rows.list.at[viewer->cursor].zone;
    for (uint32_t i = 0; viewer->mode == VIEWER_GRAPH && i < viewer->rows.list.count; i++)
        zone = viewer->rows.list.at[i].role == ROW_ZONE ? viewer->rows.list.at[i].zone : zone;
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (edge->callee == zone && edge->caller != zone &&
            (!heaviest || edge->figures.total > heaviest->figures.total))
            heaviest = edge;
    }
    if (heaviest && heaviest->caller != 0)
        show_graph_of(viewer, heaviest->caller);
}

void viewer_set_mode(struct viewer *viewer, enum viewer_mode mode)
{
    if (mode == VIEWER_GRAPH && viewer->chosen_zone == NO_INDEX && viewer->rows.list.count > 0) {
        viewer_select(viewer);
        return;
    }
    viewer->mode = mode;
    viewer->cursor = 0;
    viewer->cursor_is_held = false;
    viewer_build(viewer);
}

static void restart_viewer(struct viewer *viewer)
{
    if (follower_restart(&viewer->follower) == READ_OK)
        viewer_build(viewer);
    else
        viewer->rows.list.count = 0;
}

void viewer_set_smoothing(struct viewer *viewer, enum smoothing smoothing)
{
    viewer->follower.smoothing = smoothing;
    restart_viewer(viewer);
}

void viewer_set_thread(struct viewer *viewer, uint32_t thread)
{
    viewer->follower.thread = thread;
    viewer->cursor_is_held = false;
    restart_viewer(viewer);
}

void viewer_set_measure(struct viewer *viewer, const char *name)
{
    struct follower *follower = &viewer->follower;
    bool used_frames = follower_uses_frames(follower);
    uint32_t column = follower->second_maker.column;
    follower->profile = profile_showing(&follower->profile, name);
    restart_viewer(viewer);
    /* The chosen frame or second is not in the new history. */
    if (used_frames != follower_uses_frames(follower) || column != follower->second_maker.column)
        viewer_set_paused(viewer, false);
}

void viewer_set_paused(struct viewer *viewer, bool is_paused)
{
    viewer->is_paused = is_paused;
    if (!is_paused) {
        viewer->shows_one_frame = false;
        viewer->frames_ago = 0;
    }
    viewer_build(viewer);
}

static uint32_t clamp_to_index(int64_t wanted, uint32_t count)
{
    return wanted <= 0 || count == 0 ? 0 : (uint32_t)smaller_of((uint64_t)wanted, count - 1);
}

void viewer_set_cursor(struct viewer *viewer, int64_t row)
{
    viewer->cursor = clamp_to_index(row, viewer->rows.list.count);
    viewer->cursor_is_held = viewer->rows.list.count > 0;
    if (viewer->cursor_is_held) {
        viewer->held_row = viewer->rows.list.at[viewer->cursor];
        viewer->held_row.zone = viewer->summary->zones.at[viewer->held_row.zone].id;
    }
}

void viewer_go_to_frame(struct viewer *viewer, int64_t frames_ago)
{
    if (viewer_frame_count(viewer) == 0)
        return;
    viewer->is_paused = viewer->shows_one_frame = true;
    viewer->shows_whole_run = false;
    viewer->frames_ago = clamp_to_index(frames_ago, viewer_frame_count(viewer));
    viewer_build(viewer);
}

void viewer_go_to_slowest(struct viewer *viewer)
{
    uint32_t slowest = 0;
    double heaviest_ns = 0;
    for (uint32_t ago = 0; ago < viewer_frame_count(viewer); ago++) {
        double weight_ns = viewer_frame_weight_ns(viewer, ago);
        slowest = weight_ns > heaviest_ns ? ago : slowest;
        heaviest_ns = weight_ns > heaviest_ns ? weight_ns : heaviest_ns;
    }
    viewer_go_to_frame(viewer, slowest);
}
