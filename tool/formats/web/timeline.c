/*
 * The timeline for the page. A million calls are too slow as JSON, so it is a run of LEB128
 * numbers: for each track its thread, its slow call's item or 0, whether it is cut and its number
 * of calls; and for each call its start after the previous start, its length, its zone, and twice
 * its depth plus whether it is open.
 */
#include "analysis/timeline.h"
#include "formats/web/documents.h"

static void put_number(FILE *to, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        putc_unlocked((int)(number & 0x7f) | 0x80, to);
    putc_unlocked((int)number, to);
}

static void put_track(FILE *to, const struct profile *profile, const struct timeline_track *track)
{
    const struct profile_process *process = &profile->processes.at[track->thread->process];
    uint64_t start = 0;
    put_number(to, (uint64_t)(track->thread - profile->threads.at));
    put_number(to, track->is_slow_call ? (uint64_t)(track->source - process->timelines.at) + 1 : 0);
    put_number(to, track->is_cut);
    put_number(to, track->calls.count);
    for (uint32_t i = 0; i < track->calls.count; i++) {
        const struct timeline_call *call = &track->calls.at[i];
        put_number(to, ticks_since(call->start, start));
        start = larger_of(start, call->start);
        put_number(to, ticks_since(call->end, start));
        put_number(to, (uint64_t)call->zone + 1);
        put_number(to, (uint64_t)call->depth * 2 + call->is_open);
    }
}

bool web_write_timeline(FILE *to, const struct profile *profile)
{
    timeline_tracks tracks;
    bool succeeded = timeline_build(&tracks, profile);
    for (uint32_t i = 0; succeeded && i < tracks.count; i++)
        put_track(to, profile, &tracks.at[i]);
    timeline_free(&tracks);
    return succeeded;
}
