/* Speedscope's own JSON: the sums as weighted stacks, or the timeline as events. */
#include "analysis/measure_sums.h"
#include "analysis/stacks.h"
#include "formats/export.h"
#include "formats/json.h"
#include "formats/tracks.h"
#include "lapse.h"

#include <stdlib.h>

struct speedscope {
    struct json json;
    const struct report *report;
    const struct labels *labels;
};

/* A frame's index is its zone's. */
static void write_shared_frames(struct speedscope *writer)
{
    const struct profile *profile = writer->report->profile;
    struct json *json = &writer->json;
    json_open_object(json, "shared");
    json_open_array(json, "frames");
    for (uint32_t i = 0; i < profile->zones.count; i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        json_open_object(json, NULL);
        json_string(json, "name", labels_get(writer->labels, i));
        if (zone->file != NO_INDEX)
            json_text(json, "file", profile->texts.at[zone->file]);
        if (zone->line > 0)
            json_number(json, "line", zone->line);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

/* Speedscope knows only time and bytes, so another unit is a number that the name explains. */
static bool open_speedscope_profile(struct json *json, const char *type, const char *title,
                                    const struct measure *measure, uint64_t start, uint64_t end)
{
    const char *unit = measure->unit;
    bool is_named = !(measure->known & KNOWN_ON_TRACKS) && strcmp(measure->name, unit) != 0;
    char *name;
    if (!title || asprintf(&name, "%s%s%s%s%s%s", title, is_named ? ": " : "",
                           is_named ? measure->name : "", unit[0] ? ", in " : "", unit,
                           measure->known & KNOWN_ON_PATHS ? "" : " (estimated paths)") < 0)
        return false;
    json_open_object(json, NULL);
    json_string(json, "type", type);
    json_string(json, "name", name);
    json_string(json, "unit",
                !unit[0]                     ? "nanoseconds"
                : strcmp(unit, "bytes") == 0 ? unit
                                             : "none");
    json_number(json, "startValue", start);
    json_number(json, "endValue", end);
    free(name);
    return true;
}

static bool write_sampled_profile(struct json *json, const char *title,
                                  const struct summary *summary)
{
    struct stacks stacks = {.summary = summary};
    if (!open_speedscope_profile(json, "sampled", title, &summary->measure, 0,
                                 summary->nodes.at[0].figures.total))
        return false;
    json_open_array(json, "samples");
    while (stacks_next(&stacks)) {
        if (summary->nodes.at[stacks.node].figures.self == 0)
            continue;
        json_open_array(json, NULL);
        for (uint32_t i = 0; i < stacks.zones.count; i++)
            json_number(json, NULL, stacks.zones.at[i]);
        json_close_array(json);
    }
    json_close_array(json);
    json_open_array(json, "weights");
    for (uint32_t i = 1; i < summary->nodes.count; i++)
        if (summary->nodes.at[i].figures.self > 0)
            json_number(json, NULL, summary->nodes.at[i].figures.self);
    json_close_array(json);
    json_close_object(json);
    return !stacks.is_out_of_memory;
}

/* The report's title has the shown measure's sum, so it does not suit the others. */
static bool write_other_measures(struct json *json, const struct report_table *table)
{
    measure_sums sums;
    char *title = table->thread ? label_of_thread(table->summary.profile, table->thread)
                                : strdup("all threads");
    bool succeeded = measure_sums_build(&sums, table);
    for (uint32_t i = 1; succeeded && i < sums.count; i++)
        if (sums.at[i].nodes.at[0].figures.total > 0)
            succeeded = write_sampled_profile(json, title, &sums.at[i]);
    measure_sums_free(&sums);
    free(title);
    return succeeded;
}

static void write_speedscope_event(struct json *json, const char *type, uint32_t zone, uint64_t at)
{
    json_open_object(json, NULL);
    json_string(json, "type", type);
    json_number(json, "frame", zone);
    json_number(json, "at", at);
    json_close_object(json);
}

static bool write_events_of_track(struct json *json, const struct timeline_track *track)
{
    ARRAY_OF(struct timeline_call) open = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i <= track->calls.count; i++) {
        const struct timeline_call *call = i < track->calls.count ? &track->calls.at[i] : NULL;
        while (open.count > (call ? call->depth : 0)) {
            const struct timeline_call *ended = &open.at[--open.count];
            write_speedscope_event(json, "C", ended->zone, ended->end);
        }
        if (call) {
            write_speedscope_event(json, "O", call->zone, call->start);
            succeeded = ARRAY_APPEND(open, *call);
        }
    }
    free(open.at);
    return succeeded;
}

static bool write_evented_profile(struct speedscope *writer, const struct timeline_track *track)
{
    const struct profile *profile = writer->report->profile;
    char *thread = label_of_thread(profile, track->thread);
    char *title = thread ? tracks_title(track, thread, writer->labels) : NULL;
    bool succeeded = open_speedscope_profile(
        &writer->json, "evented", title,
        &profile->processes.at[track->thread->process].measures.at[COLUMN_TICKS],
        track->calls.at[0].start, tracks_end(track));
    free(title);
    free(thread);
    json_open_array(&writer->json, "events");
    succeeded = succeeded && write_events_of_track(&writer->json, track);
    json_close_array(&writer->json);
    json_close_object(&writer->json);
    return succeeded;
}

/* Without tracks, it has the sums. */
static bool write_speedscope_file(struct speedscope *writer, const timeline_tracks *tracks)
{
    struct json *json = &writer->json;
    uint32_t table_count;
    const struct report_table *tables = report_tables(writer->report, &table_count);
    char *title = label_of_report(writer->report);
    bool succeeded = title != NULL;
    json_open_object(json, NULL);
    json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(json, "exporter", "lapse@" LAPSE_VERSION);
    json_string(json, "name", title);
    write_shared_frames(writer);
    json_open_array(json, "profiles");
    for (uint32_t i = 0; succeeded && i < tracks->count; i++)
        succeeded = write_evented_profile(writer, &tracks->at[i]);
    for (uint32_t i = 0; succeeded && tracks->count == 0 && i < table_count; i++) {
        const struct profile_thread *thread = tables[i].thread;
        char *name = thread ? label_of_thread(writer->report->profile, thread) : NULL;
        succeeded = write_sampled_profile(json, thread ? name : title, &tables[i].summary);
        free(name);
    }
    for (uint32_t i = 0; succeeded && tracks->count == 0 && i < table_count; i++)
        succeeded = write_other_measures(json, &tables[i]);
    free(title);
    json_close_array(json);
    json_close_object(json);
    return succeeded;
}

bool speedscope_export(FILE *to, const struct export_request *request, struct error *error)
{
    struct speedscope writer = {.report = request->report, .labels = &request->labels};
    timeline_tracks tracks = {NULL, 0, 0};
    bool succeeded =
        !request->wants_timeline || tracks_build(&tracks, writer.report->profile, error);
    if (succeeded) {
        succeeded = json_start_compact(&writer.json, to) && write_speedscope_file(&writer, &tracks);
        succeeded = (json_finish(&writer.json) && succeeded) || fail_for_memory(error);
    }
    timeline_free(&tracks);
    return succeeded;
}
