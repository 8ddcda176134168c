/* The figures of zones, edges and call paths for the page: the report's own summary and rows. */
#include "analysis/slow_call.h"
#include "formats/web/documents.h"
#include "view/percentiles.h"

#include <stdlib.h>

struct figure_writer {
    struct json *json;
    const struct summary *summary;
    const struct comparison *comparison; /* for the zones of an earlier profile; otherwise NULL */
    struct rows rows;
};

/* A typical run's figures have fractions. */
static void write_sum(const struct figure_writer *writer, const char *key, uint64_t figure)
{
    if (writer->summary->parts == 1 || figure == NO_FIGURE)
        json_figure(writer->json, key, figure);
    else
        json_real(writer->json, key, summary_value(writer->summary, figure));
}

static void write_zone_id(const struct figure_writer *writer, uint32_t zone)
{
    uint32_t id = web_zone_id(writer->summary, zone);
    if (writer->comparison && id > 0)
        id = comparison_zone_before(writer->comparison, id - 1) + 1;
    json_number(writer->json, NULL, id);
}

static void write_zone_ids(const struct figure_writer *writer)
{
    for (uint32_t i = 0; json_next_value(writer->json, "zone", i, writer->rows.list.count); i++)
        write_zone_id(writer, writer->rows.list.at[i].zone);
}

static bool has_values(const struct figure_writer *writer, const struct column *column)
{
    for (uint32_t i = 0; i < writer->rows.list.count; i++) {
        struct cell cell = column->value(writer->summary, &writer->rows.list.at[i]);
        if (cell.is_known && !cell.is_dull)
            return true;
    }
    return false;
}

static void write_values(const struct figure_writer *writer, const char *key,
                         const struct column *column)
{
    for (uint32_t i = 0; json_next_value(writer->json, key, i, writer->rows.list.count); i++) {
        struct cell cell = column->value(writer->summary, &writer->rows.list.at[i]);
        if (!cell.is_known || cell.is_dull)
            json_null(writer->json, NULL);
        else if (cell.is_whole)
            json_number(writer->json, NULL, cell.whole);
        else
            json_real(writer->json, NULL, cell.real);
    }
}

static void write_zones(const struct figure_writer *writer)
{
    struct json *json = writer->json;
    struct table_layout all = columns_in(IN_TABLES | IN_JSON_ZONES, writer->summary);
    json_open_object(json, "zones");
    write_zone_ids(writer);
    json_open_array(json, "columns");
    for (size_t at = 0; at < all.count; at++) {
        const struct column *column = all.columns[at];
        if (!has_values(writer, column))
            continue;
        web_open_column(json, column, writer->summary->measure.unit);
        write_values(writer, "values", column);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

/* Each path comes before those below it, and the largest sibling first. */
static void write_paths(const struct figure_writer *writer)
{
    struct json *json = writer->json;
    struct table_layout sums = columns_in(IN_JSON_EDGES, writer->summary);
    json_open_object(json, "paths");
    write_sum(writer, "inZones", writer->summary->nodes.at[0].figures.total);
    write_zone_ids(writer);
    for (size_t at = 0; at < sums.count; at++)
        if (has_values(writer, sums.columns[at]))
            write_values(writer, sums.columns[at]->key, sums.columns[at]);
    for (uint32_t i = 0; json_next_value(json, "depth", i, writer->rows.list.count); i++)
        json_number(json, NULL, writer->rows.list.at[i].indent);
    json_close_object(json);
}

static void write_edges(const struct figure_writer *writer)
{
    const struct summary *summary = writer->summary;
    bool *opens = rows_find_opening_edges(summary);
    writer->json->failed |= !opens;
    for (uint32_t i = 0; opens && json_next_value(writer->json, "edges", i, summary->edges.count);
         i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (!rows_would_show(summary, &edge->figures))
            continue;
        json_open_array(writer->json, NULL);
        write_zone_id(writer, edge->caller);
        write_zone_id(writer, edge->callee);
        write_sum(writer, NULL,
                  summary_knows_calls(summary, &edge->figures) ? edge->figures.calls : NO_FIGURE);
        /* Calls that only enter an open zone again have no time of their own. */
        write_sum(writer, NULL, opens[i] ? edge->figures.total : NO_FIGURE);
        json_close_array(writer->json);
    }
    free(opens);
}

static void write_graph(struct json *json, const struct summary *summary,
                        const struct comparison *if_before)
{
    struct figure_writer writer = {.json = json, .summary = summary, .comparison = if_before};
    json_number(json, "whole", summary->whole);
    write_sum(&writer, "ownCost",
              summary_has_calls_in_detail(summary) ? summary->own_cost : NO_FIGURE);
    write_sum(&writer, "leftOut", summary->left_out);
    json->failed |= !rows_build(&writer.rows, summary, &(struct row_query){.view = VIEW_TREE});
    write_paths(&writer);
    write_edges(&writer);
    rows_free(&writer.rows);
}

static void write_summary(struct json *json, const struct summary *summary)
{
    struct figure_writer writer = {.json = json, .summary = summary};
    json->failed |= !rows_build(&writer.rows, summary, &(struct row_query){.view = VIEW_FLAT});
    write_zones(&writer);
    rows_free(&writer.rows);
    write_graph(json, summary, NULL);
}

static void write_frame(struct json *json, const struct profile *profile, struct web_query query)
{
    const struct history *history =
        web_history(web_process_with_frames(profile, query), query.frame_set);
    struct playback playback;
    json->failed |= !web_start_playback(&playback, profile, query);
    if (!json->failed) {
        playback_show_frame(&playback, &history->frames.at[query.item - web_first_frame(history)]);
        write_summary(json, &playback.summary);
    }
    playback_free(&playback);
}

static bool has_lost_calls(const struct web_subject *subject, struct web_query query)
{
    for (uint32_t at = 0; at < subject->trace->tracks.count; at++) {
        const struct trace_track *track = &subject->trace->tracks.at[at];
        if (track->kind != STREAM_CALLS || !web_chooses_track(subject->profile, query, track))
            continue;
        for (uint32_t i = 0; i < track->gaps.count; i++)
            if (track->gaps.at[i].start < query.to && track->gaps.at[i].end > query.from)
                return true;
    }
    return false;
}

static void write_stretch(struct json *json, const struct web_subject *subject,
                          struct web_query query)
{
    const uint32_t process = subject->elapsed_process;
    struct profile stretch = {0};
    struct summary summary = {0};
    json->failed |= !trace_stretch(subject->trace, &subject->shown, query.from, query.to, &stretch,
                                   subject->error);
    if (!json->failed &&
        summary_build_part(&summary, &stretch, query.first_thread, query.thread_count,
                           process == NO_INDEX ? summary_find_elapsed(&stretch)
                                               : summary_find_elapsed_of(&stretch, process))) {
        summary.own_cost = NO_FIGURE;
        json_boolean(json, "hasLostCalls", has_lost_calls(subject, query));
        write_summary(json, &summary);
    } else {
        json->failed = true;
    }
    summary_free(&summary);
    trace_stretch_free(&stretch);
}

static void write_typical_run(struct json *json, const struct profile *profile,
                              const run_starts *runs, const struct comparison *if_before)
{
    struct summary summary;
    json->failed |= !summary_build(&summary, profile, 0, profile->threads.count) ||
                    !typical_replace_sums(&summary, runs);
    if (!json->failed)
        write_graph(json, &summary, if_before);
    summary_free(&summary);
}

static void write_both_sides(struct json *json, const struct web_subject *subject)
{
    const struct baseline *baseline = subject->baseline;
    const struct profile before = profile_showing(&baseline->before, subject->shown.event);
    struct comparison comparison;
    json->failed |= !comparison_build(&comparison, baseline, &subject->shown);
    if (!json->failed) {
        web_write_comparison(json, subject, &comparison);
        write_typical_run(json, &subject->shown, &baseline->runs[SIDE_AFTER], NULL);
        json_open_object(json, "before");
        write_typical_run(json, &before, &baseline->runs[SIDE_BEFORE], &comparison);
        json_close_object(json);
    }
    comparison_free(&comparison);
}

void web_write_figures(struct json *json, const struct web_subject *subject, struct web_query query)
{
    struct summary summary = {0};
    if (query.item > 0)
        write_frame(json, &subject->shown, query);
    else if (query.to > 0)
        write_stretch(json, subject, query);
    else if (web_is_compared(subject, query))
        write_both_sides(json, subject);
    else if (summary_build_part(&summary, &subject->shown, query.first_thread, query.thread_count,
                                subject->elapsed))
        write_summary(json, &summary);
    else
        json->failed = true;
    summary_free(&summary);
}

void web_write_slow_call(struct json *json, const struct web_subject *subject,
                         struct web_query query)
{
    const struct profile *profile = &subject->shown;
    const struct profile_process *process =
        &profile->processes.at[profile->threads.at[query.first_thread].process];
    struct summary summary;
    json->failed |=
        !slow_call_summarise(&summary, profile, process, &process->timelines.at[query.item - 1]);
    if (!json->failed)
        write_summary(json, &summary);
    summary_free(&summary);
}

/* For each zone, pairs of a duration (null is under a tick) and the calls that took it. */
void web_write_durations(struct json *json, const struct web_subject *subject,
                         struct web_query query)
{
    struct summary summary;
    call_groups groups = {NULL, 0, 0};
    json->failed |=
        !summary_build_part(&summary, &subject->shown, query.first_thread, query.thread_count, 0) ||
        !percentiles_gather(&groups, &summary, query.first_thread, query.thread_count);
    for (uint32_t at = 0; !json->failed && at < groups.count;) {
        uint32_t zone = groups.at[at].zone;
        char key[16];
        snprintf(key, sizeof key, "%u", web_zone_id(&summary, zone));
        json_open_array(json, key);
        for (; at < groups.count && groups.at[at].zone == zone; at++) {
            if (groups.at[at].count == 0)
                continue;
            json_figure(json, NULL, groups.at[at].is_too_fine ? NO_FIGURE : groups.at[at].ns);
            json_number(json, NULL, groups.at[at].count);
        }
        json_close_array(json);
    }
    free(groups.at);
    summary_free(&summary);
}
