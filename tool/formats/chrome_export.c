/* The timeline in the Trace Event Format, for Chrome's performance panel and Perfetto. */
#include "formats/export.h"
#include "formats/json.h"
#include "formats/tracks.h"
#include "lapse.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#define NS_PER_US 1000.0

/* Above every id that Linux gives. */
enum { FIRST_SPARE_ID = 1 << 22 };

/* Perfetto drops the calls below this many levels, so those go on in a track of their own. */
enum { LEVELS_IN_A_TRACK = 512 };

/* Viewers tell processes and threads apart by id alone, which an exec or a fiber keeps. */
struct id_pool {
    struct index_map taken;
    uint32_t spares_used;
};

struct chrome {
    struct json json;
    const struct profile *profile;
    uint64_t first_start;
    const struct labels *labels;
    struct id_pool pids, tids;
    uint32_t pid, tid; /* of the events being written */
    uint32_t tracks_written;
};

/* Chrome takes an event of such a name for one of its own, and then fails to load the trace. */
static const char *const names_of_chrome[] = {
    "@(Paint|PaintImage|InvalidateLayout|LayoutShift|SetLayerTreeId|ScheduleStyleRecalculation)",
    "@(ParseHTML|ParseAuthorStyleSheet|Style*InvalidationTracking|DOMStats|CpuProfile)",
    "@(Timer@(Install|Fire)|@(Request|Fire)IdleCallback|@(Schedule|Run|Abort)PostTaskCallback)",
    "WebSocket@(Create|Destroy|Send|Receive|SendHandshakeRequest|ReceiveHandshakeResponse)",
    "Resource@(?(Will)SendRequest|ReceiveResponse|ReceivedData|Finish|MarkAsCached|ChangePriority)",
    "@(Mark@(Load|DOMContent)|first?(Contentful)Paint|largestContentfulPaint::Candidate)",
    "@(SoftNavigationStart|SyntheticNetworkRequest|PreloadRenderBlockingStatusChange)",
    "@(Tracing@(StartedIn@(Page|Browser)|SessionIdForWorker)|@(thread|process)_name)",
    "@(RenderFrameHostImpl::DidCommitSameDocumentNavigation|PaintTimingVisualizer::Viewport)",
};

void chrome_print_label(FILE *to, const char *label)
{
    bool is_taken = false;
    for (size_t i = 0; i < COUNT_OF(names_of_chrome); i++)
        is_taken |= fnmatch(names_of_chrome[i], label, FNM_EXTMATCH) == 0;
    fprintf(to, "%s%s", label, is_taken ? "'" : "");
}

/* 0 asks for a spare one. */
static uint32_t take_id(struct id_pool *pool, uint32_t wanted)
{
    uint32_t *slot =
        wanted > 0 && wanted < FIRST_SPARE_ID ? index_map_slot(&pool->taken, wanted) : NULL;
    if (!slot || *slot != NO_INDEX)
        return FIRST_SPARE_ID + pool->spares_used++;
    *slot = wanted;
    return wanted;
}

static double in_us(uint64_t ns)
{
    return (double)ns / NS_PER_US;
}

/* It leaves the event and its arguments open. `duration_us` is NULL for an event without one. */
static void open_event(struct chrome *chrome, const char *phase, const char *category,
                       const char *name, uint64_t start, const double *duration_us)
{
    struct json *json = &chrome->json;
    json_open_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "cat", category);
    json_string(json, "name", name);
    json_number(json, "pid", chrome->pid);
    json_number(json, "tid", chrome->tid);
    json_real(json, "ts", in_us(start));
    if (duration_us)
        json_real(json, "dur", *duration_us);
    json_open_object(json, "args");
}

static void close_event(struct chrome *chrome)
{
    json_close_object(&chrome->json);
    json_close_object(&chrome->json);
}

/* Takes the name over. */
static void write_name(struct chrome *chrome, const char *kind, char *name)
{
    open_event(chrome, "M", "__metadata", kind, 0, NULL);
    json_take_string(&chrome->json, "name", name);
    close_event(chrome);
}

/* Chrome adds start and duration as doubles, and drops an event that the rounding puts past its
 * parent's end, or before its sibling's. So the sum must never be rounded up. */
static double duration_within(uint64_t start, uint64_t end, double parent_end_us)
{
    double start_us = in_us(start);
    double end_us = fmin(in_us(end), parent_end_us);
    double duration_us = in_us(end - start);
    if (start_us + duration_us > end_us)
        duration_us = fmax(end_us - start_us, 0);
    while (duration_us > 0 && start_us + duration_us > end_us)
        duration_us = nextafter(duration_us, 0);
    return duration_us;
}

static void write_calls(struct chrome *chrome, const struct timeline_track *track, uint32_t top)
{
    /* Of the calls around this one, as Chrome sees them. */
    double ends_us[LEVELS_IN_A_TRACK + 1] = {INFINITY};
    for (uint32_t i = 0; i < track->calls.count; i++) {
        const struct timeline_call *call = &track->calls.at[i];
        if (call->depth < top || call->depth - top >= LEVELS_IN_A_TRACK)
            continue;
        double duration_us = duration_within(call->start, call->end, ends_us[call->depth - top]);
        ends_us[call->depth - top + 1] = in_us(call->start) + duration_us;
        open_event(chrome, "X", "zone", labels_get(chrome->labels, call->zone), call->start,
                   &duration_us);
        if (call->is_open)
            json_boolean(&chrome->json, "open", true);
        close_event(chrome);
    }
}

static void write_track(struct chrome *chrome, const struct timeline_track *track)
{
    const struct profile_thread *thread = track->thread;
    struct text name = chrome->profile->texts.at[thread->name];
    bool is_one_thread = !thread->is_fiber && thread->thread_count == 1;
    char *label = is_one_thread && name.length > 0 ? safe_text(name, KEEP_NO_CONTROLS)
                                                   : label_of_thread(chrome->profile, thread);
    char *title = label ? tracks_title(track, label, chrome->labels) : NULL;
    uint64_t deepest = 0;
    for (uint32_t i = 0; i < track->calls.count; i++)
        deepest = larger_of(deepest, track->calls.at[i].depth);
    chrome->json.failed |= !title;
    for (uint32_t top = 0; title && top <= deepest; top += LEVELS_IN_A_TRACK) {
        bool keeps_id = top == 0 && is_one_thread && !track->is_slow_call;
        chrome->tid = take_id(&chrome->tids, keeps_id ? thread->tid : 0);
        write_name(chrome, "thread_name",
                   top == 0 ? strdup(title) : text_format("%s (below depth %u)", title, top));
        write_calls(chrome, track, top);
    }
    free(title);
    free(label);
}

static void write_counter(struct chrome *chrome, const struct profile_counter *counter, uint64_t at)
{
    /* JSON has no other numbers. */
    if (!isfinite(counter->values.last))
        return;
    char *name = label_of_text(chrome->profile->texts.at[counter->name], chrome_print_label);
    chrome->json.failed |= !name;
    open_event(chrome, "C", "counter", name, at, NULL);
    json_real(&chrome->json, "value", counter->values.last);
    close_event(chrome);
    free(name);
}

/* A counter's value is drawn from its time onward, so a frame's goes at the frame's start. */
static void write_frames(struct chrome *chrome, const struct profile_process *process)
{
    const struct history *history = &process->history;
    counter_list counters = {NULL, 0, 0};
    uint64_t ticks_left = 0;
    bool knows_all = true;
    for (uint32_t i = 0; i < history->frames.count; i++)
        ticks_left += history->frames.at[i].ticks;
    write_name(chrome, "thread_name", strdup("(frames)"));
    for (uint32_t ago = history->frames.count; ago-- > 0;) {
        const struct frame *frame = history_frame_ago(history, ago);
        uint64_t start = timeline_time(chrome->first_start, process,
                                       ticks_since(history->end_ticks, ticks_left));
        ticks_left -= frame->ticks;
        uint64_t end = timeline_time(chrome->first_start, process,
                                     ticks_since(history->end_ticks, ticks_left));
        double duration_us = duration_within(start, end, INFINITY);
        open_event(chrome, "X", "frame", "(frame)", start, &duration_us);
        json_number(&chrome->json, "frames ago", ago);
        close_event(chrome);
        chrome->json.failed |= !counters_of_frame(&counters, process, frame, &knows_all);
        for (uint32_t i = 0; i < counters.count; i++)
            write_counter(chrome, &counters.at[i], start);
    }
    free(counters.at);
}

static void write_process(struct chrome *chrome, uint32_t index, const timeline_tracks *tracks)
{
    const struct profile_process *process = &chrome->profile->processes.at[index];
    char command[256];
    uint64_t end = timeline_time(chrome->first_start, process, process->history.end_ticks);
    safe_text_command_into(command, sizeof command, chrome->profile->texts.at[process->command]);
    chrome->pid = take_id(&chrome->pids, process->facts.pid);
    chrome->tid = 0;
    write_name(chrome, "process_name", strdup(command));
    for (; chrome->tracks_written < tracks->count; chrome->tracks_written++) {
        const struct timeline_track *track = &tracks->at[chrome->tracks_written];
        if (track->thread->process != index)
            break;
        write_track(chrome, track);
        end = larger_of(end, tracks_end(track));
    }
    if (process->history.frames.count > 0) {
        chrome->tid = take_id(&chrome->tids, 0);
        write_frames(chrome, process);
    }
    for (uint32_t i = 0; i < process->counters.count; i++)
        write_counter(chrome, &process->counters.at[i], end);
}

static int by_process(const void *left, const void *right)
{
    const struct timeline_track *a = left;
    const struct timeline_track *b = right;
    int order = compare_numbers(a->thread->process, b->thread->process);
    return order ? order : timeline_order(a, b);
}

static void write_trace(struct chrome *chrome, timeline_tracks *tracks)
{
    struct json *json = &chrome->json;
    ARRAY_SORT(*tracks, by_process);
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
    struct chrome chrome = {.profile = request->report->profile,
                            .labels = &request->labels,
                            .first_start = profile_first_start(request->report->profile)};
    timeline_tracks tracks;
    bool succeeded =
        tracks_build(&tracks, chrome.profile, error) && check_unit_is_time(chrome.profile, error);
    if (succeeded) {
        if (json_start_compact(&chrome.json, to))
            write_trace(&chrome, &tracks);
        succeeded = json_finish(&chrome.json) || fail_for_memory(error);
    }
    index_map_free(&chrome.pids.taken);
    index_map_free(&chrome.tids.taken);
    timeline_free(&tracks);
    return succeeded;
}
