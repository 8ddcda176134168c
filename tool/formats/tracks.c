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

static bool drop_repeated_slow_calls(timeline_tracks *tracks)
{
    struct index_map latest_by_thread = {NULL, 0, 0};
    uint32_t kept = 0;
    bool succeeded = true;
    for (uint32_t i = 0; i < tracks->count; i++) {
        struct timeline_track track = tracks->at[i];
        uint32_t *latest = index_map_slot(&latest_by_thread, (uintptr_t)track.thread);
        succeeded &= latest != NULL;
        if (latest && !track.is_slow_call)
            *latest = kept;
        if (track.is_slow_call && latest && *latest != NO_INDEX &&
            holds_whole(&tracks->at[*latest], &track))
            free(track.calls.at);
        else
            tracks->at[kept++] = track;
    }
    tracks->count = kept;
    index_map_free(&latest_by_thread);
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
    return advise(error, "Record one with `lapse run --timeline`, LAPSE_TIMELINE=1 or `lapse ctl "
                         "PID timeline`, or export the sums with --format speedscope or pprof.");
}

bool tracks_build(timeline_tracks *tracks, const struct profile *profile, struct error *error)
{
    if (!timeline_build(tracks, profile) || !drop_repeated_slow_calls(tracks))
        return fail_for_memory(error);
    return tracks->count > 0 || refuse_for_no_timeline(profile, error);
}

uint64_t tracks_end(const struct timeline_track *track)
{
    const struct timeline_call *call = &track->calls.at[track->calls.count - 1];
    while (call->depth > 0)
        call--;
    return call->end;
}

char *tracks_title(const struct timeline_track *track, const char *thread,
                   const struct labels *labels)
{
    const struct timeline_call *first = track->calls.at;
    const char *cut = track->is_cut ? " (earliest calls missing)" : "";
    return track->is_slow_call
               ? text_format("%s: slow call of %s%s", thread, labels_get(labels, first->zone), cut)
               : text_format("%s%s", thread, cut);
}
