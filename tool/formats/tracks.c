#include "formats/tracks.h"

#include <stdlib.h>

static uint32_t first_call_from(const struct timeline_track *track, uint64_t start)
{
    uint32_t low = 0;
    for (uint32_t high = track->calls.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (track->calls.at[middle].start < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A ring that has forgotten the start of a call still has the call, but not all that is in it. */
static bool holds_whole(const struct timeline_track *latest, const struct timeline_track *slow)
{
    const struct timeline_call *wanted = slow->calls.at;
    const struct timeline_call *calls = latest->calls.at;
    for (uint32_t at = first_call_from(latest, wanted->start);
         at < latest->calls.count && calls[at].start == wanted->start; at++) {
        if (calls[at].zone != wanted->zone || calls[at].end != wanted->end)
            continue;
        uint32_t end = at + 1;
        while (end < latest->calls.count && calls[end].depth > calls[at].depth)
            end++;
        return end - at >= slow->calls.count;
    }
    return false;
}

static bool is_in_other_track(const struct track *own, const struct timeline_track *slow)
{
    if (own->kept)
        return holds_whole(own->kept, slow);
    for (uint32_t i = 0; i < own->traced->gaps.count; i++)
        if (own->traced->gaps.at[i].start < slow->calls.at[0].end &&
            own->traced->gaps.at[i].end > slow->calls.at[0].start)
            return false;
    return true;
}

static uint64_t end_of_calls(const struct timeline_track *track)
{
    const struct timeline_call *call = &track->calls.at[track->calls.count - 1];
    while (call->depth > 0)
        call--;
    return call->end;
}

/* A thread's first track is its own. Any other must be a slow call that adds to that. */
static bool add_track(struct tracks *tracks, struct index_map *by_thread, struct track track)
{
    uint32_t *own = index_map_slot(by_thread, (uintptr_t)track.thread);
    if (!track_is_slow_call(&track))
        return ARRAY_APPEND_IF_NEW(tracks->list, own, track);
    return own && ((*own != NO_INDEX && is_in_other_track(&tracks->list.at[*own], track.kept)) ||
                   ARRAY_APPEND(tracks->list, track));
}

static bool list_tracks(struct tracks *tracks, const struct trace *trace)
{
    struct index_map by_thread = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && trace && i < trace->tracks.count; i++) {
        const struct trace_track *traced = &trace->tracks.at[i];
        succeeded =
            traced->kind != STREAM_CALLS ||
            add_track(tracks, &by_thread,
                      (struct track){NULL, traced, traced->thread, traced->start, traced->end});
    }
    for (uint32_t i = 0; succeeded && i < tracks->kept.count; i++) {
        const struct timeline_track *kept = &tracks->kept.at[i];
        succeeded = add_track(
            tracks, &by_thread,
            (struct track){kept, NULL, kept->thread, kept->calls.at[0].start, end_of_calls(kept)});
    }
    index_map_free(&by_thread);
    return succeeded;
}

static bool refuse_for_no_timeline(const struct profile *profile, struct error *error)
{
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        if (profile->processes.at[i].has_timeline) {
            fail(error, "this profile's timeline holds no calls.");
            return advise(error,
                          "Export it once the program has entered a zone with recording on.");
        }
    }
    fail(error, "this profile has no timeline%s.",
         process_has_clock(profile->processes.at) ? "" : ": it has only sums");
    return advise(
        error,
        "Record one with `lapse run --timeline` or `--trace`, LAPSE_TIMELINE=1 or `lapse ctl "
        "PID timeline`, or export the sums with --format speedscope or pprof.");
}

bool tracks_build(struct tracks *tracks, const struct export_request *request, struct error *error)
{
    const struct profile *profile = request->report->profile;
    *tracks = (struct tracks){0};
    if (!timeline_build(&tracks->kept, profile) || !list_tracks(tracks, request->trace))
        return fail_for_memory(error);
    return tracks->list.count > 0 || (request->trace && request->trace->tracks.count > 0) ||
           refuse_for_no_timeline(profile, error);
}

void tracks_free(struct tracks *tracks)
{
    free(tracks->list.at);
    timeline_free(&tracks->kept);
}

bool tracks_visit(const struct track *track, struct trace_visitor visitor, struct error *error)
{
    if (track->traced)
        return trace_visit_in_order(track->traced, visitor, error);
    for (uint32_t i = 0; i < track->kept->calls.count; i++) {
        const struct timeline_call *call = &track->kept->calls.at[i];
        const struct trace_item item = {call->start,
                                        call->end,
                                        .zone = call->zone,
                                        .depth = call->depth,
                                        .is_open = call->is_open,
                                        .label = call->label};
        visitor.visit(visitor.context, &item);
    }
    return true;
}

char *tracks_title(const struct track *track, const char *thread, const struct labels *labels)
{
    const char *cut = track->kept && track->kept->is_cut ? " (earliest calls missing)" : "";
    return track_is_slow_call(track)
               ? text_format("%s: slow call of %s%s", thread,
                             labels_get(labels, track->kept->calls.at[0].zone), cut)
               : text_format("%s%s", thread, cut);
}
