/* The timeline in the Trace Event Format, for Chrome's performance panel and Perfetto. */
#include "formats/chrome_marks.h"
#include "formats/tracks.h"
#include "lapse.h"

#include <math.h>
#include <stdlib.h>

/* Perfetto drops the calls below this many levels, so those go on in a track of their own. */
enum { LEVELS_IN_A_TRACK = 512 };

/* Writes the calls of one track that lie from depth `top` on. */
struct call_writer {
    struct chrome *chrome;
    uint32_t top;
    bool has_deeper;
    double ends_us[LEVELS_IN_A_TRACK + 1]; /* of the calls around this one, as Chrome sees them */
};

static void write_call(void *context, const struct trace_item *call)
{
    struct call_writer *writer = context;
    struct chrome *chrome = writer->chrome;
    uint32_t level = call->depth - writer->top;
    writer->has_deeper |= call->depth >= writer->top + LEVELS_IN_A_TRACK;
    if (level >= LEVELS_IN_A_TRACK)
        return;
    double duration_us = chrome_duration(call->start, call->end, writer->ends_us[level]);
    writer->ends_us[level + 1] = chrome_us(call->start) + duration_us;
    chrome_open_event(chrome, "X", call->is_wait ? "wait" : "zone",
                      call->is_wait ? "(waiting)" : labels_get(chrome->labels, call->zone),
                      call->start, &duration_us);
    if (label_text(call->label).bytes)
        json_text(&chrome->json, "text", label_text(call->label));
    if (label_has_value(call->label))
        json_label_value(&chrome->json, "value", call->label);
    if (call->is_open)
        json_boolean(&chrome->json, "open", true);
    chrome_close_event(chrome);
}

/* They get a track of their own, as they need not nest with the calls. */
static void write_gaps(struct chrome *chrome, const struct trace_track *track, const char *title)
{
    if (track->gaps.count > 0)
        chrome_begin_track(chrome, NULL, text_format("%s: gaps", title));
    for (uint32_t i = 0; i < track->gaps.count; i++) {
        const struct trace_gap *gap = &track->gaps.at[i];
        chrome_open_slice(chrome, "gap", "(gap)", gap->start, gap->end);
        if (gap->count > 0)
            json_number(&chrome->json, "lost", gap->count);
        chrome_close_event(chrome);
    }
}

static void write_track(struct chrome *chrome, const struct track *track)
{
    char *name = chrome_name_of_thread(chrome, track->thread);
    char *title = name ? tracks_title(track, name, chrome->labels) : NULL;
    struct call_writer writer = {chrome, 0, true, {INFINITY}};
    chrome->json.failed |= !title;
    for (; title && writer.has_deeper && !chrome->has_failed; writer.top += LEVELS_IN_A_TRACK) {
        chrome_begin_track(chrome,
                           writer.top == 0 && !track_is_slow_call(track) ? track->thread : NULL,
                           writer.top == 0 ? strdup(title)
                                           : text_format("%s (below depth %u)", title, writer.top));
        writer.has_deeper = false;
        chrome->has_failed =
            !tracks_visit(track, (struct trace_visitor){write_call, &writer}, chrome->error);
    }
    if (title && track->traced)
        write_gaps(chrome, track->traced, title);
    free(title);
    free(name);
}

static void write_process(struct chrome *chrome, uint32_t index, const struct tracks *tracks)
{
    const struct profile_process *process = &chrome->profile->processes.at[index];
    char command[256];
    uint64_t end = timeline_time(chrome->first_start, process, process->history.end_ticks);
    safe_text_command_into(command, sizeof command, chrome->profile->texts.at[process->command]);
    chrome->pid = chrome_take_id(&chrome->pids, process->facts.pid);
    chrome->tid = 0;
    chrome_write_name(chrome, "process_name", strdup(command));
    for (; chrome->tracks_written < tracks->list.count; chrome->tracks_written++) {
        const struct track *track = &tracks->list.at[chrome->tracks_written];
        if (track->thread->process != index)
            break;
        write_track(chrome, track);
        end = larger_of(end, track->end);
    }
    chrome_write_marks(chrome, process, end);
}

static int by_process(const void *left, const void *right)
{
    const struct track *a = left;
    const struct track *b = right;
    int order = compare_numbers(a->thread->process, b->thread->process);
    order = order ? order : compare_numbers((uintptr_t)a->kept, (uintptr_t)b->kept);
    return order ? order : compare_numbers((uintptr_t)a->traced, (uintptr_t)b->traced);
}

static void write_trace(struct chrome *chrome, struct tracks *tracks)
{
    struct json *json = &chrome->json;
    ARRAY_SORT(tracks->list, by_process);
    json_open_object(json, NULL);
    json_open_array(json, "traceEvents");
    for (uint32_t i = 0; i < chrome->profile->processes.count; i++)
        write_process(chrome, i, tracks);
    json_close_array(json);
    json_string(json, "displayTimeUnit", "ns");
    json_open_object(json, "otherData");
    json_string(json, "version", "lapse " LAPSE_VERSION);
    json_close_object(json);
    json_close_object(json);
}

static bool check_unit_is_time(const struct profile *profile, struct error *error)
{
    if (!profile_clock_unit(profile)[0])
        return true;
    fail(error, "this profile counts %s, which a Chrome trace would show as seconds.",
         profile_clock_unit(profile));
    return advise(error, "Use --format speedscope --timeline, which keeps the unit.");
}

bool chrome_export(FILE *to, const struct export_request *request, struct error *error)
{
    struct chrome chrome = {.error = error,
                            .profile = request->report->profile,
                            .trace = request->trace,
                            .labels = &request->labels,
                            .first_start = profile_first_start(request->report->profile)};
    struct tracks tracks;
    bool succeeded =
        tracks_build(&tracks, request, error) && check_unit_is_time(chrome.profile, error);
    if (succeeded) {
        if (json_start_compact(&chrome.json, to))
            write_trace(&chrome, &tracks);
        succeeded = (json_finish(&chrome.json) || fail_for_memory(error)) && !chrome.has_failed;
    }
    index_map_free(&chrome.pids.taken);
    index_map_free(&chrome.tids.taken);
    index_map_free(&chrome.tids_by_thread);
    free(chrome.counters.at);
    tracks_free(&tracks);
    return succeeded;
}
