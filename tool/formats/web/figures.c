/* The figures of zones, edges and call paths for the page: the report's own summary and rows. */
#include "formats/web/documents.h"
#include "source/baseline.h"
#include "view/percentiles.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* A figure at a fixed place in each item of a list. */
struct column {
    const char *key;
    size_t offset;
};

static const struct column row_columns[] = {
    {"calls", offsetof(struct row, figures.calls)},
    {"self", offsetof(struct row, figures.self)},
    {"total", offsetof(struct row, figures.total)},
};

static const struct column single_call_columns[] = {
    {"min", offsetof(struct summary_zone, single.min)},
    {"p50", offsetof(struct summary_zone, single.p50)},
    {"p90", offsetof(struct summary_zone, single.p90)},
    {"p99", offsetof(struct summary_zone, single.p99)},
    {"max", offsetof(struct summary_zone, single.max)},
};

static uint64_t figure_in(const void *item, struct column column)
{
    uint64_t figure;
    memcpy(&figure, (const char *)item + column.offset, sizeof figure);
    return figure;
}

/* A typical run's figures have fractions. */
static void write_sum(struct json *json, const char *key, const struct summary *summary,
                      uint64_t figure)
{
    if (summary->parts == 1 || figure == NO_FIGURE)
        json_figure(json, key, figure);
    else
        json_real(json, key, summary_value(summary, figure));
}

static void write_row_columns(struct json *json, const struct summary *summary,
                              const struct rows *rows)
{
    json_open_array(json, "zone");
    for (uint32_t i = 0; i < rows->list.count; i++)
        json_number(json, NULL, web_zone_id(summary, rows->list.at[i].zone));
    json_close_array(json);
    for (size_t column = 0; column < COUNT_OF(row_columns); column++) {
        json_open_array(json, row_columns[column].key);
        for (uint32_t i = 0; i < rows->list.count; i++)
            write_sum(json, NULL, summary, figure_in(&rows->list.at[i], row_columns[column]));
        json_close_array(json);
    }
}

static void write_call_details(struct json *json, const struct summary *summary,
                               const struct rows *rows)
{
    json_open_array(json, "bytes");
    for (uint32_t i = 0; i < rows->list.count; i++)
        write_sum(json, NULL, summary, rows->list.at[i].figures.bytes);
    json_close_array(json);
    for (size_t column = 0; column < COUNT_OF(single_call_columns); column++) {
        json_open_array(json, single_call_columns[column].key);
        for (uint32_t i = 0; i < rows->list.count; i++)
            json_figure(
                json, NULL,
                figure_in(&summary->zones.at[rows->list.at[i].zone], single_call_columns[column]));
        json_close_array(json);
    }
}

static void write_zones(struct json *json, const struct summary *summary, const struct rows *rows)
{
    json_open_object(json, "zones");
    write_row_columns(json, summary, rows);
    if (summary_has_calls_in_detail(summary))
        write_call_details(json, summary, rows);
    json_close_object(json);
}

/* Each path comes before those below it, and the largest sibling first. */
static void write_paths(struct json *json, const struct summary *summary, const struct rows *rows)
{
    json_open_object(json, "paths");
    write_sum(json, "inZones", summary, summary->nodes.at[0].figures.total);
    write_row_columns(json, summary, rows);
    json_open_array(json, "depth");
    for (uint32_t i = 0; i < rows->list.count; i++)
        json_number(json, NULL, rows->list.at[i].indent);
    json_close_array(json);
    json_close_object(json);
}

static void write_edges(struct json *json, const struct summary *summary)
{
    json_open_array(json, "edges");
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (!rows_would_show(summary, &edge->figures))
            continue;
        json_open_array(json, NULL);
        json_number(json, NULL, web_zone_id(summary, edge->caller));
        json_number(json, NULL, web_zone_id(summary, edge->callee));
        write_sum(json, NULL, summary, edge->figures.calls);
        write_sum(json, NULL, summary, edge->figures.total);
        json_close_array(json);
    }
    json_close_array(json);
}

static void write_summary(struct json *json, const struct summary *summary)
{
    struct rows rows = {{NULL, 0, 0}, 0};
    json_number(json, "elapsed", summary->elapsed);
    write_sum(json, "ownCost", summary, summary->own_cost);
    json->failed |= !rows_build(&rows, summary, &(struct row_query){.view = VIEW_FLAT});
    write_zones(json, summary, &rows);
    json->failed |= !rows_build(&rows, summary, &(struct row_query){.view = VIEW_TREE});
    write_paths(json, summary, &rows);
    write_edges(json, summary);
    rows_free(&rows);
}

/* `runs` is NULL to add all the threads up. */
static void write_whole_run(struct json *json, const struct profile *profile,
                            struct web_query query, uint64_t elapsed, const run_starts *runs)
{
    struct summary summary;
    if (summary_build_part(&summary, profile, query.first_thread, query.thread_count, elapsed) &&
        (!runs || typical_replace_sums(&summary, runs)))
        write_summary(json, &summary);
    else
        json->failed = true;
    summary_free(&summary);
}

static void write_frame(struct json *json, const struct profile *profile, struct web_query query)
{
    const struct history *history = &web_process_with_frames(profile, query)->history;
    struct playback playback;
    if (web_start_playback(&playback, profile, query)) {
        playback_show_frame(&playback, &history->frames.at[query.frame - web_first_frame(history)]);
        write_summary(json, &playback.summary);
    } else {
        json->failed = true;
    }
    playback_free(&playback);
}

bool web_write_figures(FILE *to, const struct web_subject *subject, struct web_query query)
{
    struct json json;
    if (!web_open_document(&json, to))
        return false;
    bool is_compared = subject->baseline && query.thread_count == subject->profile->threads.count;
    if (query.frame == 0)
        write_whole_run(&json, subject->profile, query, subject->elapsed,
                        is_compared ? &subject->baseline->runs[SIDE_AFTER] : NULL);
    else
        write_frame(&json, subject->profile, query);
    return web_close_document(&json);
}

static void write_matches(struct json *json, const struct web_subject *subject)
{
    const struct profile *before = &subject->baseline->before;
    uint32_t *matches = baseline_match(before, subject->profile);
    json->failed |= !matches;
    json_open_array(json, "matches");
    for (uint32_t i = 0; matches && i < before->zones.count; i++)
        json_figure(json, NULL, matches[i] == NO_INDEX ? NO_FIGURE : matches[i] + 1);
    json_close_array(json);
    free(matches);
}

bool web_write_before(FILE *to, const struct web_subject *subject, struct web_query query)
{
    struct json json;
    (void)query;
    if (!web_open_document(&json, to))
        return false;
    if (subject->baseline) {
        const struct profile *before = &subject->baseline->before;
        write_whole_run(&json, before, (struct web_query){0, before->threads.count, 0},
                        profile_elapsed_ns(before), &subject->baseline->runs[SIDE_BEFORE]);
        web_write_zone_names(&json, before);
        write_matches(&json, subject);
    }
    return web_close_document(&json);
}

/* For each zone, pairs of a duration (null is under a tick) and the calls that took it. */
bool web_write_durations(FILE *to, const struct web_subject *subject, struct web_query query)
{
    struct json json;
    struct summary summary;
    call_groups groups = {NULL, 0, 0};
    if (!web_open_document(&json, to))
        return false;
    json.failed |= !summary_build_part(&summary, subject->profile, query.first_thread,
                                       query.thread_count, 0) ||
                   !percentiles_gather(&groups, &summary, query.first_thread, query.thread_count);
    for (uint32_t at = 0; !json.failed && at < groups.count;) {
        uint32_t zone = groups.at[at].zone;
        char key[16];
        snprintf(key, sizeof key, "%u", web_zone_id(&summary, zone));
        json_open_array(&json, key);
        for (; at < groups.count && groups.at[at].zone == zone; at++) {
            if (groups.at[at].count == 0)
                continue;
            json_figure(&json, NULL, groups.at[at].is_too_fine ? NO_FIGURE : groups.at[at].ns);
            json_number(&json, NULL, groups.at[at].count);
        }
        json_close_array(&json);
    }
    free(groups.at);
    summary_free(&summary);
    return web_close_document(&json);
}
