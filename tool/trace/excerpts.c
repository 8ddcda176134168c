#include "trace/excerpts.h"

#include "profile/reader.h"
#include "trace/track.h"

enum {
    CALLS_IN_A_RING = TIMELINE_USUAL_SIZE / sizeof(struct region_span),
    MOST_SLOW_ZONES = 3,
    SLOW_CALLS_OF_A_ZONE = 8
};

static bool add_span(struct profile_timeline *timeline, struct profile_thread *thread,
                     const struct entry *entry, const struct profile_label *label)
{
    thread_mark_path_used(thread, entry->step);
    struct region_label record;
    uint32_t flags = label_to_record(label, &record);
    return timeline_add_span(timeline,
                             (struct span){entry->start, entry->ticks, entry->step, entry->depth},
                             &record, flags);
}

/* Where the copying begins: as far back as a ring would reach, but not before `from`. */
static uint32_t first_chunk_to_copy(const struct trace_track *track, uint32_t last, uint64_t from,
                                    bool *is_cut)
{
    const struct chunk *chunks = track_chunks(track)->at;
    uint64_t count = 0;
    uint32_t first = last;
    for (; first > 0 && track_shifted(track, chunks[first - 1].record.to) > from; first--) {
        count += chunks[first].record.count;
        if (count >= CALLS_IN_A_RING)
            break;
    }
    *is_cut = first > 0 && track_shifted(track, chunks[first - 1].record.to) > from;
    return first;
}

/* Copies the calls up to that place that lie inside `outer`. A slow call then follows them. */
static bool copy_calls(struct profile_timeline *timeline, struct profile_thread *thread,
                       const struct trace_find *end, const struct entry *outer, struct error *error)
{
    const struct trace_track *track = end->track;
    struct entry_list list = {0};
    bool succeeded = true;
    for (uint32_t at =
             first_chunk_to_copy(track, end->chunk, outer ? outer->start : 0, &timeline->is_cut);
         succeeded && at <= end->chunk; at++) {
        succeeded = track_load(track, &track_chunks(track)->at[at], CHUNK_ENTRIES, &list, error);
        for (uint32_t i = 0; succeeded && i < list.entries.count; i++) {
            const struct entry *entry = &list.entries.at[i];
            bool is_last = at == end->chunk && i == end->place;
            if (!outer || is_last || (entry->depth > outer->depth && entry->start >= outer->start))
                succeeded = add_span(timeline, thread, entry, entry_label(&list, entry)) ||
                            fail_for_memory(error);
            if (is_last)
                break;
        }
    }
    entry_list_free(&list);
    return succeeded;
}

static bool add_timeline(struct profile *profile, const struct trace_find *end,
                         const struct entry *slow_call, struct error *error)
{
    uint32_t thread = (uint32_t)(end->track->thread - profile->threads.at);
    struct profile_process *process = &profile->processes.at[end->track->thread->process];
    struct profile_timeline timeline = {.thread = thread - process->first_thread,
                                        .is_slow_call = slow_call != NULL};
    bool succeeded = copy_calls(&timeline, &profile->threads.at[thread], end, slow_call, error);
    if (!succeeded || timeline.spans.count == 0 || !ARRAY_GROW(process->timelines, 1)) {
        profile_free_timeline(&timeline);
        return succeeded && (timeline.spans.count == 0 || fail_for_memory(error));
    }
    /* Timelines are in the order of their threads. */
    uint32_t at = process->timelines.count - 1;
    for (; at > 0 && process->timelines.at[at - 1].thread > timeline.thread; at--)
        process->timelines.at[at] = process->timelines.at[at - 1];
    process->timelines.at[at] = timeline;
    return true;
}

static bool has_recorded_calls(const struct trace_track *track)
{
    return track->kind == STREAM_CALLS && process_is_recorded(track->process) &&
           track_chunks(track)->count > 0;
}

bool excerpts_add_latest_calls(const struct trace *trace, struct profile *profile,
                               struct error *error)
{
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        const struct trace_track *track = &trace->tracks.at[i];
        const struct trace_find end = {track, .chunk = track_chunks(track)->count - 1,
                                       .place = NO_INDEX};
        if (has_recorded_calls(track) && !add_timeline(profile, &end, NULL, error))
            return false;
    }
    return true;
}

struct zone_sum {
    uint64_t ticks;
    uint64_t calls;
    uint32_t zone;
    bool has_labels;
    bool has_slow_calls;
};

/* Labelled zones come first. Each kind goes by its total time, so an outer zone before an inner. */
static int most_telling_zone_first(const void *left, const void *right)
{
    const struct zone_sum *a = left;
    const struct zone_sum *b = right;
    int order = compare_numbers(b->has_labels, a->has_labels);
    order = order ? order : compare_numbers(b->ticks, a->ticks);
    return order ? order : compare_numbers(a->zone, b->zone);
}

static bool add_up_zones(struct zone_sum *sums, const struct trace_track *track,
                         struct entry_list *list, struct error *error)
{
    for (uint32_t at = 0; at < track_chunks(track)->count; at++) {
        const struct chunk *chunk = &track_chunks(track)->at[at];
        if (!track_load(track, chunk, track_best_part(track, chunk, CHUNK_SUMS), list, error))
            return false;
        for (uint32_t i = 0; i < list->entries.count; i++) {
            const struct entry *entry = &list->entries.at[i];
            const struct profile_step *step = &track->thread->steps.at[entry->step];
            struct zone_sum *sum = &sums[step->zone];
            sum->zone = step->zone;
            sum->has_labels |= entry->has_labels || entry->label != 0;
            sum->calls += step->flags & STEP_REENTRY ? 0 : entry->count;
            sum->ticks += step->flags & STEP_REENTRY ? 0 : entry->ticks;
        }
    }
    return true;
}

static bool add_slowest_of_zone(const struct trace *trace, struct profile *profile, uint32_t zone,
                                struct entry_list *list, struct error *error)
{
    struct trace_finds finds = {0};
    bool succeeded = trace_slowest(trace, zone, SLOW_CALLS_OF_A_ZONE, &finds, error);
    for (uint32_t i = 0; succeeded && i < finds.found.count; i++) {
        const struct trace_find *find = &finds.found.at[i];
        succeeded = track_load(find->track, &track_chunks(find->track)->at[find->chunk],
                               CHUNK_ENTRIES, list, error);
        if (succeeded && has_recorded_calls(find->track) && find->place < list->entries.count)
            succeeded = add_timeline(profile, find, &list->entries.at[find->place], error);
    }
    trace_finds_free(&finds);
    return succeeded;
}

/* Those of a run with --slow. Returns whether there are any. */
static bool mark_zones_with_slow_calls(struct zone_sum *sums, const struct profile *profile)
{
    bool has_any = false;
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count; i++) {
            const struct profile_timeline *call = &process->timelines.at[i];
            if (!call->is_slow_call)
                continue;
            const struct profile_thread *thread =
                &profile->threads.at[process->first_thread + call->thread];
            sums[profile_zone_of_step(thread, call->spans.at[call->spans.count - 1].step)]
                .has_slow_calls = has_any = true;
        }
    }
    return has_any;
}

static bool is_worth_showing(const struct zone_sum *sum, bool any_has_labels, const bool *chosen)
{
    if (chosen)
        return sum->calls > 0 && chosen[sum->zone] && !sum->has_slow_calls;
    return any_has_labels ? sum->has_labels : sum->calls > 1;
}

bool excerpts_add_slow_calls(const struct trace *trace, struct profile *profile, const bool *chosen,
                             struct error *error)
{
    struct zone_sum *sums = calloc(profile->zones.count + 1, sizeof *sums);
    struct entry_list list = {0};
    if (!sums)
        return fail_for_memory(error);
    bool has_enough = mark_zones_with_slow_calls(sums, profile) && !chosen;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && !has_enough && i < trace->tracks.count; i++)
        if (has_recorded_calls(&trace->tracks.at[i]))
            succeeded = add_up_zones(sums, &trace->tracks.at[i], &list, error);
    qsort(sums, profile->zones.count, sizeof *sums, most_telling_zone_first);
    uint32_t wanted = chosen || sums[0].has_labels ? MOST_SLOW_ZONES : 1;
    for (uint32_t i = 0; succeeded && wanted > 0 && i < profile->zones.count; i++) {
        if (!is_worth_showing(&sums[i], sums[0].has_labels, chosen))
            continue;
        succeeded = add_slowest_of_zone(trace, profile, sums[i].zone, &list, error);
        wanted--;
    }
    entry_list_free(&list);
    free(sums);
    return succeeded;
}
