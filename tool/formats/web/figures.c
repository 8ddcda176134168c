/* The figures of zones, edges and call paths for the page: the report's own summary and rows. */
#include "formats/web/documents.h"
#include "view/percentiles.h"

#include <stdlib.h>

struct figure_writer {
    struct json *json;
    const struct summary *summary;
    const uint32_t *matches; /* for the zones of an earlier profile; otherwise NULL */
    struct rows rows;
};

void web_write_scale(struct json *json, enum cell_kind kind, const char *unit)
{
    struct quantity_scale scale = quantity_scale_of(kind == CELL_COST ? unit : BYTES_NAME);
    json_open_array(json, "scale");
    for (size_t i = 0; kind != CELL_COUNT && kind != CELL_SHARE && i < scale.count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%s%s", scale.units[i].name, kind == CELL_RATE ? "/s" : "");
        json_open_array(json, NULL);
        json_string(json, NULL, name);
        json_real(json, NULL, scale.units[i].size);
        json_close_array(json);
    }
    json_close_array(json);
}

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
    json_number(writer->json, NULL, writer->matches && id > 0 ? writer->matches[id - 1] + 1 : id);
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
        json_open_object(json, NULL);
        json_string(json, "key", column->key);
        json_string(json, "title", column->header);
        json_string(json, "help", column->help);
        json_boolean(json, "isInTable", column->places & IN_TABLES);
        json_boolean(json, "isShare", column->kind == CELL_SHARE);
        /* An edge has only the figures that add up. */
        json_boolean(json, "isSum", column->places & IN_JSON_EDGES);
        web_write_scale(json, column->kind, writer->summary->measure.unit);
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
    for (uint32_t i = 0; json_next_value(writer->json, "edges", i, summary->edges.count); i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (!rows_would_show(summary, &edge->figures))
            continue;
        json_open_array(writer->json, NULL);
        write_zone_id(writer, edge->caller);
        write_zone_id(writer, edge->callee);
        write_sum(writer, NULL, summary->has_calls ? edge->figures.calls : NO_FIGURE);
        write_sum(writer, NULL, edge->figures.total);
        json_close_array(writer->json);
    }
}

static void write_summary(struct json *json, const struct summary *summary, const uint32_t *matches)
{
    struct figure_writer writer = {.json = json, .summary = summary, .matches = matches};
    json_number(json, "whole", summary->whole);
    write_sum(&writer, "ownCost",
              summary_has_calls_in_detail(summary) ? summary->own_cost : NO_FIGURE);
    json->failed |= !rows_build(&writer.rows, summary, &(struct row_query){.view = VIEW_FLAT});
    write_zones(&writer);
    json->failed |= !rows_build(&writer.rows, summary, &(struct row_query){.view = VIEW_TREE});
    write_paths(&writer);
    write_edges(&writer);
    rows_free(&writer.rows);
}

static void write_frame(struct json *json, const struct profile *profile, struct web_query query)
{
    const struct history *history = &web_process_with_frames(profile, query)->history;
    struct playback playback;
    json->failed |= !web_start_playback(&playback, profile, query);
    if (!json->failed) {
        playback_show_frame(&playback, &history->frames.at[query.frame - web_first_frame(history)]);
        write_summary(json, &playback.summary, NULL);
    }
    playback_free(&playback);
}

/* Its zones have the overview's ids. */
static void write_before(struct json *json, const struct web_subject *subject)
{
    const struct profile before = profile_showing(&subject->baseline->before, subject->shown.event);
    struct profile both = {0};
    struct summary summary;
    uint32_t *matches = baseline_match(&before, subject->profile, &both);
    json->failed |= !summary_build(&summary, &before, 0, before.threads.count) || !matches ||
                    !typical_replace_sums(&summary, &subject->baseline->runs[SIDE_BEFORE]);
    json_open_object(json, "before");
    if (!json->failed)
        write_summary(json, &summary, matches);
    json_close_object(json);
    summary_free(&summary);
    profile_free(&both);
    free(matches);
}

void web_write_figures(struct json *json, const struct web_subject *subject, struct web_query query)
{
    if (query.frame > 0) {
        write_frame(json, &subject->shown, query);
        return;
    }
    bool is_compared = subject->baseline && query.thread_count == subject->profile->threads.count;
    struct summary summary;
    json->failed |=
        !summary_build_part(&summary, &subject->shown, query.first_thread, query.thread_count,
                            subject->elapsed) ||
        (is_compared && !typical_replace_sums(&summary, &subject->baseline->runs[SIDE_AFTER]));
    if (!json->failed)
        write_summary(json, &summary, NULL);
    summary_free(&summary);
    if (is_compared)
        write_before(json, subject);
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
