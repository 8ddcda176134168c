/* Speedscope's own JSON: the sums as weighted stacks, or the timeline as events. */
#include "analysis/measure_sums.h"
#include "analysis/stacks.h"
#include "formats/export.h"
#include "formats/json.h"
#include "formats/tracks.h"
#include "lapse.h"

#include <stdlib.h>

/* A frame's index is its zone's. */
static void write_shared_frames(struct json *json, const struct export_request *request)
{
    const struct profile *profile = request->report->profile;
    json_open_object(json, "shared");
    for (uint32_t i = 0; json_next_object(json, "frames", i, profile->zones.count); i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        json_string(json, "name", labels_get(&request->labels, i));
        if (zone->file != NO_INDEX)
            json_text(json, "file", profile->texts.at[zone->file]);
        if (zone->line > 0)
            json_number(json, "line", zone->line);
    }
    json_close_object(json);
}

/*
 * Speedscope knows only time and bytes, so another unit is a number that the name explains. It
 * takes the title over.
 */
static void open_speedscope_profile(struct json *json, const char *type, char *title,
                                    const struct measure *measure, uint64_t start, uint64_t end)
{
    const char *unit = measure->unit;
    bool is_named = !(measure->known & KNOWN_ON_TRACKS) && strcmp(measure->name, unit) != 0;
    const char *doubt = measure->known & KNOWN_ON_PATHS  ? ""
                        : measure->known & KNOWN_IN_PART ? " (without paths)"
                                                         : " (estimated paths)";
    json_open_object(json, NULL);
    json_string(json, "type", type);
    json_take_string(json, "name",
                     title ? text_format("%s%s%s%s%s%s", title, is_named ? ": " : "",
                                         is_named ? measure->name : "", unit[0] ? ", in " : "",
                                         unit, doubt)
                           : NULL);
    json_string(json, "unit",
                !unit[0]                     ? "nanoseconds"
                : strcmp(unit, "bytes") == 0 ? unit
                                             : "none");
    json_number(json, "startValue", start);
    json_number(json, "endValue", end);
    free(title);
}

static void write_sampled_profile(struct json *json, char *title, const struct summary *summary)
{
    struct stacks stacks = {.summary = summary};
    open_speedscope_profile(json, "sampled", title, &summary->measure, 0,
                            summary->nodes.at[0].figures.total);
    json_open_array(json, "samples");
    while (stacks_next(&stacks)) {
        if (summary->nodes.at[stacks.node].figures.self == 0)
            continue;
        for (uint32_t i = 0; json_next_value(json, NULL, i, stacks.zones.count); i++)
            json_number(json, NULL, stacks.zones.at[i]);
    }
    json_close_array(json);
    json_open_array(json, "weights");
    for (uint32_t i = 1; i < summary->nodes.count; i++)
        if (summary->nodes.at[i].figures.self > 0)
            json_number(json, NULL, summary->nodes.at[i].figures.self);
    json_close_array(json);
    json_close_object(json);
    json->failed |= stacks.is_out_of_memory;
}

/* The report's title has the shown measure's sum, so it does not suit the others. */
static void write_other_measures(struct json *json, const struct report_table *table)
{
    measure_sums sums;
    json->failed |= !measure_sums_build(&sums, table, true);
    for (uint32_t i = 1; !json->failed && i < sums.count; i++)
        if (sums.at[i].nodes.at[0].figures.total > 0)
            write_sampled_profile(json,
                                  table->thread
                                      ? label_of_thread(table->summary.profile, table->thread)
                                      : strdup("all threads"),
                                  &sums.at[i]);
    measure_sums_free(&sums);
}

static void write_speedscope_event(struct json *json, const char *type, uint32_t zone, uint64_t at)
{
    json_open_object(json, NULL);
    json_string(json, "type", type);
    json_number(json, "frame", zone);
    json_number(json, "at", at);
    json_close_object(json);
}

struct event_writer {
    struct json *json;
    ARRAY_OF(struct trace_item) open;
};

static void close_calls(struct event_writer *writer, uint32_t depth)
{
    while (writer->open.count > depth) {
        const struct trace_item *ended = &writer->open.at[--writer->open.count];
        write_speedscope_event(writer->json, "C", ended->zone, ended->end);
    }
}

static void open_call(void *context, const struct trace_item *call)
{
    struct event_writer *writer = context;
    /* A wait has no zone of its own. */
    if (call->is_wait)
        return;
    close_calls(writer, call->depth);
    write_speedscope_event(writer->json, "O", call->zone, call->start);
    writer->json->failed |= !ARRAY_APPEND(writer->open, *call);
}

static bool write_evented_profile(struct json *json, const struct export_request *request,
                                  const struct track *track, struct error *error)
{
    static const struct measure time_of_samples = {.known = KNOWN_ON_TRACKS | KNOWN_ON_PATHS};
    const struct profile *profile = request->report->profile;
    const struct profile_process *process = &profile->processes.at[track->thread->process];
    struct event_writer writer = {.json = json};
    char *thread = label_of_thread(profile, track->thread);
    open_speedscope_profile(
        json, "evented", thread ? tracks_title(track, thread, &request->labels) : NULL,
        process_is_recorded(process) ? &process->measures.at[COLUMN_TICKS] : &time_of_samples,
        track->start, track->end);
    free(thread);
    json_open_array(json, "events");
    bool succeeded = tracks_visit(track, (struct trace_visitor){open_call, &writer}, error);
    close_calls(&writer, 0);
    free(writer.open.at);
    json_close_array(json);
    json_close_object(json);
    return succeeded;
}

static bool write_speedscope_file(struct json *json, const struct export_request *request,
                                  const struct tracks *tracks, struct error *error)
{
    const struct report *report = request->report;
    uint32_t table_count;
    const struct report_table *tables = report_tables(report, &table_count);
    json_open_object(json, NULL);
    json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(json, "exporter", "lapse@" LAPSE_VERSION);
    json_take_string(json, "name", label_of_report(report));
    write_shared_frames(json, request);
    json_open_array(json, "profiles");
    for (uint32_t i = 0; i < tracks->list.count; i++)
        if (!write_evented_profile(json, request, &tracks->list.at[i], error))
            return false;
    for (uint32_t i = 0; !request->wants_timeline && i < table_count; i++) {
        const struct profile_thread *thread = tables[i].thread;
        char *title = thread ? label_of_thread(report->profile, thread) : label_of_report(report);
        write_sampled_profile(json, title, &tables[i].summary);
    }
    for (uint32_t i = 0; !request->wants_timeline && i < table_count; i++)
        write_other_measures(json, &tables[i]);
    json_close_array(json);
    json_close_object(json);
    return true;
}

bool speedscope_export(FILE *to, const struct export_request *request, struct error *error)
{
    struct json json;
    struct tracks tracks = {0};
    bool succeeded = !request->wants_timeline || tracks_build(&tracks, request, error);
    if (succeeded) {
        succeeded =
            !json_start_compact(&json, to) || write_speedscope_file(&json, request, &tracks, error);
        succeeded = (json_finish(&json) || fail_for_memory(error)) && succeeded;
    }
    tracks_free(&tracks);
    return succeeded;
}
