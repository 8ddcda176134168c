/* A report as JSON. Its fields are kept for ever; docs/reference.md lists them. */
#include "formats/json.h"
#include "formats/report_parts.h"
#include "view/columns.h"

#include <inttypes.h>
#include <stdlib.h>

/* A zone has one id in all of a report's tables: its index in the table of all threads. */
static uint64_t zone_id(const struct report *report, const struct summary *summary, uint32_t zone)
{
    return index_map_get(&report->whole.summary.zones_by_id, summary->zones.at[zone].id);
}

static void write_place(struct json *json, const struct profile *profile, uint32_t file,
                        uint32_t line)
{
    json_text(json, "file", file == NO_INDEX ? (struct text){NULL, 0} : profile->texts.at[file]);
    json_figure(json, "line", file == NO_INDEX || line == 0 ? NO_FIGURE : line);
}

static void write_columns(struct json *json, unsigned place, const struct summary *summary,
                          const struct row *row)
{
    struct table_layout layout = columns_in(place, NULL);
    for (size_t at = 0; at < layout.count; at++) {
        const struct column *column = layout.columns[at];
        struct cell cell = column->value(summary, row);
        if (cell.is_whole)
            json_number(json, column->key, cell.whole);
        else if (cell.is_known)
            json_real(json, column->key, cell.real);
        else if (!(column->places & NEVER_NULL))
            json_null(json, column->key);
    }
}

static void write_zone(struct json *json, const struct report *report,
                       const struct summary *summary, uint32_t index)
{
    const struct row row = row_of_zone(summary, index);
    uint32_t id = summary->zones.at[index].id;
    const struct profile_zone *zone = &summary->profile->zones.at[id];
    json_open_object(json, NULL);
    json_number(json, "id", zone_id(report, summary, index));
    json_text(json, "name", summary_zone_name(summary, index));
    json_text(json, "full_name", profile_zone_full_name(summary->profile, id));
    write_place(json, summary->profile, zone->file, zone->line);
    json_string(json, "binary",
                zone->module == NO_INDEX ? NULL : summary->profile->texts.at[zone->module].bytes);
    write_columns(json, IN_JSON_ZONES, summary, &row);
    if (zone->kind == ZONE_BLOCK) {
        /* The address is text, because JavaScript would round a number. */
        char address[24];
        snprintf(address, sizeof address, "0x%" PRIx64, zone->guest_address);
        json_open_object(json, "block");
        json_string(json, "guest_address", address);
        json_boolean(json, "retired", zone->block.is_retired);
        write_columns(json, IN_JSON_BLOCKS, summary, &row);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_edge(struct json *json, const struct report *report,
                       const struct summary *summary, const struct summary_edge *edge)
{
    json_open_object(json, NULL);
    json_text(json, "caller", summary_zone_name(summary, edge->caller));
    json_number(json, "caller_id", zone_id(report, summary, edge->caller));
    json_text(json, "callee", summary_zone_name(summary, edge->callee));
    json_number(json, "callee_id", zone_id(report, summary, edge->callee));
    write_columns(
        json, IN_JSON_EDGES, summary,
        &(struct row){.figures = edge->figures, .role = ROW_CALLEE, .zone = edge->callee});
    json_close_object(json);
}

static void write_rows(struct json *json, const struct report *report, const char *key,
                       const struct report_table *table)
{
    for (uint32_t i = 0; json_next_object(json, key, i, table->rows.list.count); i++) {
        const struct row *row = &table->rows.list.at[i];
        if (row->role == ROW_PATH) {
            json_number(json, "depth", row->indent);
            json_boolean(json, "again", row->is_reentry);
        } else {
            json_string(json, "role", row_role_name(row));
        }
        json_number(json, "id", zone_id(report, &table->summary, row->zone));
        json_text(json, "name", summary_zone_name(&table->summary, row->zone));
        write_columns(json, IN_JSON_ROWS, &table->summary, row);
    }
}

/* The zones that the view's rows name, the edges into them, and the rows of a tree or graph. */
static void write_table(struct json *json, const struct report *report,
                        const struct report_table *table)
{
    const struct summary *summary = &table->summary;
    enum view_kind view = report->options.query.view;
    bool *is_listed = calloc(summary->zones.count, sizeof *is_listed);
    json->failed |= !is_listed;
    json_open_array(json, "zones");
    for (uint32_t i = 0; is_listed && i < table->rows.list.count; i++) {
        uint32_t zone = table->rows.list.at[i].zone;
        if (zone != 0 && !is_listed[zone])
            write_zone(json, report, summary, zone);
        is_listed[zone] = true;
    }
    json_close_array(json);
    json_open_array(json, "edges");
    for (uint32_t i = 0; is_listed && i < summary->edges.count; i++)
        if (is_listed[summary->edges.at[i].callee] &&
            rows_would_show(summary, &summary->edges.at[i].figures))
            write_edge(json, report, summary, &summary->edges.at[i]);
    json_close_array(json);
    free(is_listed);
    if (view != VIEW_FLAT)
        write_rows(json, report, view == VIEW_TREE ? "tree" : "graph", table);
}

static void write_warnings(struct json *json, const struct report *report)
{
    for (uint32_t i = 0; json_next_value(json, "warnings", i, report->notices.count); i++) {
        const struct notice *notice = &report->notices.at[i];
        json_open_notice(json, notice);
        write_place(json, report->profile, notice->file, notice->line);
        json_close_object(json);
    }
}

static void write_process(struct json *json, const struct profile *profile,
                          const struct profile_process *process)
{
    struct text command = profile->texts.at[process->command];
    json_number(json, "pid", process->facts.pid);
    json_open_array(json, "command");
    for (size_t at = 0; at < command.length; at += text_of_string(command.bytes + at).length + 1)
        json_string(json, NULL, command.bytes + at);
    json_close_array(json);
    json_string(json, "state", report_state_name(process->state));
    json_figure(json, "signal", process->state == PROCESS_KILLED ? process->end_signal : NO_FIGURE);
    json_figure(json, "exit_code", process->has_exit_code ? process->exit_code : NO_FIGURE);
    json_string(json, "host", process->facts.host);
    json_figure(json, "rank", process->launch.has_rank ? process->launch.rank : NO_FIGURE);
    json_string(json, "clock", process_clock_name(process));
    json_number(json, "elapsed",
                process->elapsed_ticks > 0 || process_has_clock(process)
                    ? profile_ticks_to_ns(process, process->elapsed_ticks)
                    : measure_of_process(profile, process, profile_measure(profile)));
    json_boolean(json, "recording", !process->is_paused);
}

static void write_thread(struct json *json, const struct report *report, uint32_t index)
{
    const struct profile *profile = report->profile;
    const struct profile_thread *thread = &profile->threads.at[index];
    const struct profile_process *process = &profile->processes.at[thread->process];
    json_number(json, "pid", process->facts.pid);
    json_number(json, "tid", thread->tid);
    json_text(json, "name", profile->texts.at[thread->name]);
    json_boolean(json, "fiber", thread->is_fiber);
    json_number(json, "count", thread->thread_count);
    for (uint32_t i = 0; json_next_value(json, "open", i, thread->open.count); i++)
        json_text(
            json, NULL,
            profile_zone_name(profile, profile_zone_of_step(thread, thread->open.at[i].step)));
    for (uint32_t i = 0; json_next_value(json, "open_for", i, thread->open.count); i++)
        json_number(json, NULL, profile_ticks_to_ns(process, thread->open.at[i].open_ticks));
    for (uint32_t i = 0; json_next_value(json, "open_text", i, thread->open.count); i++)
        json_text(json, NULL, label_text(label_in(&thread->labels, thread->open.at[i].label)));
    for (uint32_t i = 0; json_next_value(json, "open_value", i, thread->open.count); i++)
        json_label_value(json, NULL, label_in(&thread->labels, thread->open.at[i].label));
    if (report->options.by_thread)
        write_table(json, report, &report->threads.at[index]);
}

static void write_frames(struct json *json, const struct frame_overview *frames)
{
    json_open_object(json, "frames");
    json_number(json, "count", frames->count);
    if (frames->kept > 0) {
        json_number(json, "kept", frames->kept);
        json_number(json, "mean", frames->mean_ns);
        json_number(json, "max", frames->slowest_ns);
        json_number(json, "slowest", frames->slowest_ago);
    }
    json_close_object(json);
}

static void write_frame_sets(struct json *json, const struct report *report)
{
    for (uint32_t i = 0; json_next_object(json, "frame_sets", i, report->frame_sets.count); i++) {
        const struct named_frames *set = &report->frame_sets.at[i];
        json_text(json, "name", report->profile->texts.at[set->name]);
        json_number(json, "count", set->count);
        json_number(json, "mean", set->total_ns / set->count);
        json_number(json, "max", set->slowest_ns);
    }
}

static void write_counters(struct json *json, const struct report *report)
{
    for (uint32_t i = 0; json_next_object(json, "counters", i, report->counters.count); i++) {
        const struct profile_counter *counter = &report->counters.at[i];
        json_text(json, "name", report->profile->texts.at[counter->name]);
        json_real(json, "last", counter->values.last);
        json_real(json, "min", counter->values.min);
        json_real(json, "max", counter->values.max);
    }
}

static void write_measures(struct json *json, const struct profile_process *process)
{
    for (uint32_t i = 0; json_next_object(json, "measures", i, process->measures.count); i++) {
        json_string(json, "name", process->measures.at[i].name);
        json_string(json, "unit", quantity_unit_name(process->measures.at[i].unit));
        json_string(json, "quality", measure_quality_name(&process->measures.at[i]));
    }
}

bool json_report_write(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct summary *summary = &report->whole.summary;
    struct json document;
    struct json *json = &document;
    if (!json_start(json, to))
        return false;
    json_open_object(json, NULL);
    json_string(json, "unit", quantity_unit_name(profile_unit(profile)));
    json_string(json, "engine", profile->processes.at[0].engine);
    json_string(json, "event", summary->measure.name);
    write_measures(json, profile->processes.at);
    json_figure(json, "samples", report->samples ? report->samples : NO_FIGURE);
    json_string(json, "clock", report->clock);
    json_figure(json, "ticks_per_second",
                report->ticks_per_second ? report->ticks_per_second : NO_FIGURE);
    if (summary->parts == 1)
        json_number(json, "elapsed", summary->elapsed);
    else
        json_real(json, "elapsed", summary_value(summary, summary->elapsed));
    json_figure(json, "own_cost", summary->own_cost);
    json_number(json, "own_cost_left_out", summary->left_out / summary->parts);
    json_boolean(json, "corrected", profile->is_corrected);
    hooks_advice_write_json(json, report);
    write_warnings(json, report);
    for (uint32_t i = 0; json_next_object(json, "processes", i, profile->processes.count); i++)
        write_process(json, profile, &profile->processes.at[i]);
    write_frames(json, &report->frames);
    write_frame_sets(json, report);
    write_counters(json, report);
    slow_calls_write_json(json, report);
    messages_write_json(json, report);
    waits_write_json(json, report);
    memory_write_json(json, report);
    write_table(json, report, &report->whole);
    ranks_write_json(json, report);
    for (uint32_t i = 0; json_next_object(json, "threads", i, profile->threads.count); i++)
        write_thread(json, report, i);
    json_close_object(json);
    return json_finish(json);
}
