/* Counters over time for the page, thinned to what a plot can show. No extreme is lost. */
#include "analysis/timeline.h"
#include "formats/web/documents.h"

#include <math.h>
#include <stdlib.h>

/* The page plots no more counters than this. */
enum { COLUMNS = 1024, MOST_PLOTS = 64 };

struct plot_column {
    uint64_t time; /* of its last change */
    struct counter_values values;
    bool is_used;
};

/* Of one process's counters. */
struct plots {
    struct plot_column *columns[MOST_PLOTS]; /* NULL until one changes */
    uint64_t start;
    uint64_t column_time;
    bool failed;
};

static void add_change(struct plots *plots, uint32_t counter, uint64_t time,
                       struct counter_values values)
{
    if (counter >= MOST_PLOTS)
        return;
    if (!plots->columns[counter])
        plots->columns[counter] = calloc(COLUMNS, sizeof(struct plot_column));
    if (!plots->columns[counter]) {
        plots->failed = true;
        return;
    }
    struct plot_column *column = &plots->columns[counter][smaller_of(
        ticks_since(time, plots->start) / plots->column_time, COLUMNS - 1)];
    if (column->is_used) {
        values.min = fmin(values.min, column->values.min);
        values.max = fmax(values.max, column->values.max);
        values.last = time < column->time ? column->values.last : values.last;
    }
    *column = (struct plot_column){larger_of(time, column->time), values, true};
}

static void add_traced_value(void *plots, const struct trace_item *item)
{
    add_change(plots, item->step, item->start,
               (struct counter_values){item->value, item->value, item->value});
}

/* Returns whether the trace has any of that process. */
static bool add_traced_changes(struct plots *plots, const struct web_subject *subject,
                               const struct profile_process *process)
{
    const struct trace *trace = subject->trace;
    const struct trace_window window = {trace->start, trace->end,
                                        (trace->end - trace->start) / COLUMNS + 1};
    bool has_any = false;
    plots->start = window.from;
    plots->column_time = window.resolution;
    for (uint32_t i = 0; !plots->failed && i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.at[i];
        if (track->process != process || track->kind != STREAM_COUNTERS || track->count == 0)
            continue;
        has_any = true;
        if (!trace_visit(track, window, (struct trace_visitor){add_traced_value, plots},
                         subject->error))
            plots->failed = true;
    }
    return has_any;
}

static void add_kept_changes(struct plots *plots, uint64_t first_start,
                             const struct profile_process *process)
{
    const struct counter_change *changes = process->counter_changes.at;
    const uint32_t count = process->counter_changes.count;
    if (count == 0)
        return;
    uint64_t end = timeline_time(first_start, process, changes[count - 1].ticks);
    plots->start = timeline_time(first_start, process, changes[0].ticks);
    plots->column_time = ticks_since(end, plots->start) / COLUMNS + 1;
    for (uint32_t i = 0; i < count; i++)
        add_change(plots, changes[i].counter, timeline_time(first_start, process, changes[i].ticks),
                   changes[i].values);
}

static void write_plot(struct json *json, const struct plot_column *columns)
{
    json_open_array(json, NULL);
    for (uint32_t i = 0; columns && i < COLUMNS; i++) {
        if (!columns[i].is_used)
            continue;
        json_open_array(json, NULL);
        json_number(json, NULL, columns[i].time);
        web_write_counter_value(json, NULL, columns[i].values.last);
        web_write_counter_value(json, NULL, columns[i].values.min);
        web_write_counter_value(json, NULL, columns[i].values.max);
        json_close_array(json);
    }
    json_close_array(json);
}

void web_write_changes(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct profile *profile = subject->profile;
    (void)query;
    for (uint32_t at = 0; json_next_value(json, "changes", at, profile->processes.count); at++) {
        const struct profile_process *process = &profile->processes.at[at];
        struct plots plots = {.failed = false};
        if (process->counters.count > 0 && !add_traced_changes(&plots, subject, process))
            add_kept_changes(&plots, subject->first_start, process);
        for (uint32_t i = 0; i < process->counters.count; i++)
            write_plot(json, i < MOST_PLOTS ? plots.columns[i] : NULL);
        for (uint32_t i = 0; i < MOST_PLOTS; i++)
            free(plots.columns[i]);
        json->failed |= plots.failed;
    }
}
