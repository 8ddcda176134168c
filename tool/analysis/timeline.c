#include "analysis/timeline.h"

#include <stdlib.h>

/* A call, in the order of the ends. Those inside it are the `size - 1` before it. */
struct nested_call {
    struct span span;
    const struct profile_label *label;
    uint32_t size;
    bool is_open;
};

struct nester {
    ARRAY_OF(struct nested_call) calls;
    ARRAY_OF(uint32_t) outermost; /* the calls that no call holds so far */
    bool failed;
};

/* A zone that outlived the function that began it comes in pieces, which must not overlap. */
static void nest_call(struct nester *nester, struct span span, const struct profile_label *label,
                      bool is_open)
{
    struct nested_call call = {span, label, 1, is_open};
    uint64_t end = span.start_ticks + span.ticks;
    for (; nester->outermost.count > 0; nester->outermost.count--) {
        const struct nested_call *before =
            &nester->calls.at[nester->outermost.at[nester->outermost.count - 1]];
        uint64_t its_end = before->span.start_ticks + before->span.ticks;
        end = larger_of(end, its_end);
        if (before->span.depth <= span.depth || before->span.start_ticks < span.start_ticks) {
            call.span.start_ticks = larger_of(span.start_ticks, its_end);
            break;
        }
        call.size += before->size;
    }
    call.span.ticks = end - call.span.start_ticks;
    nester->failed |= !ARRAY_APPEND(nester->calls, call) ||
                      !ARRAY_APPEND(nester->outermost, nester->calls.count - 1);
}

static void nest_open_zones(struct nester *nester, const struct profile_thread *thread,
                            const struct span *last)
{
    for (uint32_t depth = thread->open.count; depth-- > 0;) {
        const struct profile_open_zone *zone = &thread->open.at[depth];
        uint64_t ticks = smaller_of(zone->open_ticks, thread->end_ticks);
        struct span span = {thread->end_ticks - ticks, ticks, zone->step, depth};
        /* A call is added to the ring just before it leaves the stack. */
        bool has_ended = last && last->ticks > 0 && last->depth == depth &&
                         last->step == span.step && last->start_ticks == span.start_ticks;
        if (!has_ended)
            nest_call(nester, span, label_in(&thread->labels, zone->label), true);
    }
}

uint64_t timeline_time(uint64_t first_start, const struct profile_process *process, uint64_t ticks)
{
    bool keeps_wall_time = process->facts.clock != CLOCK_KIND_SUPPLIED && !process->facts.unit[0];
    return saturating_sum(keeps_wall_time ? process->facts.start_wall_ns - first_start : 0,
                          profile_ticks_to_ns(process, ticks));
}

/* Going backward, a call comes before those inside it, and the calls that hold it are known. */
static bool put_outer_calls_first(struct timeline_track *track, struct nester *nester,
                                  const struct profile_process *process, uint64_t first_start)
{
    nester->outermost.count = 0;
    for (uint32_t i = nester->calls.count; i-- > 0;) {
        const struct nested_call *call = &nester->calls.at[i];
        uint32_t first_inside = i + 1 - call->size;
        while (nester->outermost.count > 0 && nester->outermost.at[nester->outermost.count - 1] > i)
            nester->outermost.count--;
        uint32_t depth = nester->outermost.count;
        track->calls.at[first_inside + depth] = (struct timeline_call){
            timeline_time(first_start, process, call->span.start_ticks),
            timeline_time(first_start, process, call->span.start_ticks + call->span.ticks),
            profile_zone_of_step(track->thread, call->span.step),
            depth,
            call->is_open,
            call->label};
        if (!ARRAY_APPEND(nester->outermost, first_inside))
            return false;
    }
    return true;
}

static bool add_track(timeline_tracks *tracks, const struct profile_process *process,
                      uint64_t first_start, const struct profile_thread *thread,
                      const struct profile_timeline *timeline)
{
    struct nester nester = {0};
    uint32_t count = timeline->spans.count;
    for (uint32_t i = 0; i < count; i++)
        nest_call(&nester, timeline->spans.at[i], timeline_label(timeline, i), false);
    if (!timeline->is_slow_call && process->has_timeline)
        nest_open_zones(&nester, thread, count > 0 ? &timeline->spans.at[count - 1] : NULL);
    bool succeeded = !nester.failed;
    if (succeeded && nester.calls.count > 0) {
        struct timeline_track *track = ARRAY_ADD(*tracks);
        if (track)
            *track = (struct timeline_track){
                thread, timeline, timeline->is_slow_call, timeline->is_cut, {NULL, 0, 0}};
        succeeded = track && ARRAY_FILL(track->calls, nester.calls.count) &&
                    put_outer_calls_first(track, &nester, process, first_start);
    }
    free(nester.calls.at);
    free(nester.outermost.at);
    return succeeded;
}

int timeline_order(const void *left, const void *right)
{
    const struct timeline_track *a = left;
    const struct timeline_track *b = right;
    int order = compare_numbers(a->is_slow_call, b->is_slow_call);
    if (order == 0 && a->is_slow_call)
        order = compare_numbers(b->calls.at[0].end - b->calls.at[0].start,
                                a->calls.at[0].end - a->calls.at[0].start);
    order = order ? order : compare_numbers((uintptr_t)a->thread, (uintptr_t)b->thread);
    return order ? order : compare_numbers(a->calls.at[0].start, b->calls.at[0].start);
}

static bool add_tracks_of_process(timeline_tracks *tracks, const struct profile *profile,
                                  const struct profile_process *process, uint64_t first_start)
{
    static const struct profile_timeline nothing_finished;
    uint32_t next = 0;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct profile_thread *thread = &profile->threads.at[process->first_thread + i];
        bool has_ring = false;
        for (; next < process->timelines.count && process->timelines.at[next].thread == i; next++) {
            has_ring |= !process->timelines.at[next].is_slow_call;
            if (!add_track(tracks, process, first_start, thread, &process->timelines.at[next]))
                return false;
        }
        if (!has_ring && !add_track(tracks, process, first_start, thread, &nothing_finished))
            return false;
    }
    return true;
}

bool timeline_build(timeline_tracks *tracks, const struct profile *profile)
{
    uint64_t first_start = profile_first_start(profile);
    *tracks = (timeline_tracks){NULL, 0, 0};
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (!add_tracks_of_process(tracks, profile, &profile->processes.at[i], first_start))
            return false;
    ARRAY_SORT(*tracks, timeline_order);
    return true;
}

void timeline_free(timeline_tracks *tracks)
{
    for (uint32_t i = 0; i < tracks->count; i++)
        free(tracks->at[i].calls.at);
    free(tracks->at);
}
