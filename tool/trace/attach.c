/* Makes the tracks: joins the streams of trace files to the threads of a profile. */
#include "trace/track.h"

static void widen_track(struct trace_track *track, uint64_t from, uint64_t to, uint64_t depths)
{
    track->start = smaller_of(track->start, track_time(track, from));
    track->end = larger_of(track->end, track_time(track, to));
    track->depths = (uint32_t)larger_of(track->depths, depths);
}

/* A call is added to its ring just before it leaves the stack. */
static void note_ended_call(struct trace_track *track, const struct entry *entry)
{
    const struct profile_label *label;
    if (entry->depth >= track->open_count || entry->ticks == 0)
        return;
    struct entry open = track_open_call(track, entry->depth, &label);
    if (open.start == entry->start && open.step == entry->step)
        track->open_count = entry->depth;
}

static bool measure_chunks(struct trace_track *track, struct error *error)
{
    const chunk_list *chunks = track_chunks(track);
    struct entry_list list = {0};
    bool succeeded = true;
    for (uint32_t at = 0; succeeded && at < chunks->count; at++) {
        const struct trace_record *record = &chunks->at[at].record;
        uint64_t to = track_shifted(track, record->to);
        if (to <= track->last_ticks && (track->open_count == 0 || at + 1 < chunks->count)) {
            track->count += record->count;
            widen_track(track, track_shifted(track, record->from), to, record->depths);
            continue;
        }
        succeeded = track_load(track, &chunks->at[at], CHUNK_ENTRIES, &list, error);
        for (uint32_t i = 0; succeeded && i < list.entries.count; i++) {
            const struct entry *entry = &list.entries.at[i];
            track->count++;
            widen_track(track, entry->start, entry->end, (uint64_t)entry->depth + 1);
            note_ended_call(track, entry);
        }
    }
    entry_list_free(&list);
    return succeeded;
}

/* Returns whether the profile knows how many of its calls have ended. */
static bool count_missing_calls(const struct trace_track *track, uint64_t *missing)
{
    /* The tick clock keeps only the calls that last across a tick. */
    if (track->kind != STREAM_CALLS || !process_is_recorded(track->process) ||
        track->process->facts.clock == CLOCK_KIND_TICK)
        return false;
    *missing = ticks_since(profile_thread_sum(track->thread, COLUMN_CALLS),
                           track->count + track->open_count);
    return true;
}

/* A ring counts what it lost in records, of which a call with a label has several. */
static void fit_gaps_to_count(struct trace_track *track, uint64_t missing)
{
    uint64_t records = 0;
    for (uint32_t i = 0; i < track->gaps.count; i++)
        records = saturating_sum(records, track->gaps.at[i].count);
    for (uint32_t i = 0; i < track->gaps.count && records > missing; i++) {
        uint64_t *count = &track->gaps.at[i].count;
        uint64_t share = (uint64_t)((long double)missing * *count / records);
        records -= *count;
        missing -= *count = smaller_of(share, missing);
    }
}

static bool add_gap(struct trace_track *track, uint64_t from, uint64_t to, uint64_t count)
{
    to = smaller_of(to, track->last_ticks);
    return from > to || ARRAY_APPEND(track->gaps, (struct trace_gap){track_time(track, from),
                                                                     track_time(track, to), count});
}

static bool add_lost_gaps(struct trace_track *track)
{
    const chunk_list *gaps = &track->stored->gaps;
    uint64_t last_end = track_ticks(track, track->end);
    uint64_t missing = 0;
    bool knows_count = count_missing_calls(track, &missing);
    for (uint32_t i = 0; i < gaps->count; i++)
        if (!add_gap(track, track_shifted(track, gaps->at[i].record.from),
                     track_shifted(track, gaps->at[i].record.to), gaps->at[i].record.count))
            return false;
    if (knows_count)
        fit_gaps_to_count(track, missing);
    for (uint32_t i = 0; i < track->gaps.count; i++)
        missing = ticks_since(missing, track->gaps.at[i].count);
    if (!track->stored_process->lacks_last_entries || !track->thread ||
        track->kind != STREAM_CALLS || (knows_count && missing == 0))
        return true;
    return add_gap(track, last_end,
                   process_is_recorded(track->process) ? track->thread->end_ticks
                                                       : track->process->elapsed_ticks,
                   missing);
}

static int earliest_gap_first(const void *left, const void *right)
{
    return compare_numbers(((const struct trace_gap *)left)->start,
                           ((const struct trace_gap *)right)->start);
}

static bool add_gaps(struct trace_track *track)
{
    const struct timeline_gaps *off = &track->process->timeline_gaps;
    bool succeeded = add_lost_gaps(track);
    for (uint32_t i = 0; succeeded && track->kind == STREAM_CALLS && i < off->count; i++)
        succeeded = add_gap(track, off->at[i].from_ticks, off->at[i].to_ticks, 0);
    ARRAY_SORT(track->gaps, earliest_gap_first);
    for (uint32_t i = 0; i < track->gaps.count; i++) {
        track->start = smaller_of(track->start, track->gaps.at[i].start);
        track->end = larger_of(track->end, track->gaps.at[i].end);
    }
    return succeeded;
}

/* A running process went on between the reading of its state and the draining of its rings. */
static uint64_t last_ticks_of(const struct trace_track *track)
{
    if (!process_is_recorded(track->process) || track->process->state != PROCESS_RUNNING)
        return UINT64_MAX;
    if (track->thread)
        return track->thread->end_ticks;
    return (track->frame_set ? &track->frame_set->history : &track->process->history)->end_ticks;
}

/* `track` says what it is of. */
static bool add_track(struct trace *trace, struct trace_track track, uint32_t number,
                      struct error *error)
{
    static const struct stored_stream nothing_stored;
    const struct stored_stream *stored =
        trace_file_stream(track.stored_process, (struct stream_name){0, number, track.kind});
    track.stored = stored ? stored : &nothing_stored;
    track.start = UINT64_MAX;
    track.last_ticks = last_ticks_of(&track);
    track.open_count = track.stored->open.count;
    if (track.thread && track.kind == STREAM_CALLS && track.open_count == 0)
        track.open_count = track.thread->open.count;
    bool succeeded = measure_chunks(&track, error) && (add_gaps(&track) || fail_for_memory(error));
    for (uint32_t depth = 0; depth < track.open_count; depth++) {
        const struct profile_label *label;
        struct entry call = track_open_call(&track, depth, &label);
        widen_track(&track, call.start, call.end, depth + 1);
    }
    if (succeeded && track.start <= track.end && ARRAY_APPEND(trace->tracks, track))
        return true;
    free(track.gaps.at);
    return succeeded && (track.start > track.end || fail_for_memory(error));
}

static bool add_tracks_of_process(struct trace *trace, const struct profile *profile,
                                  struct trace_track track, struct error *error)
{
    const struct profile_process *process = track.process;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        track.thread = &profile->threads.at[process->first_thread + i];
        for (track.kind = STREAM_CALLS; track.kind < STREAM_FRAMES; track.kind++)
            if (!add_track(trace, track, i, error))
                return false;
    }
    track.thread = NULL;
    track.kind = STREAM_FRAMES;
    for (uint32_t i = 0; i <= process->frame_sets.count; i++) {
        track.frame_set = i > 0 ? &process->frame_sets.at[i - 1] : NULL;
        if (!add_track(trace, track, i, error))
            return false;
    }
    return true;
}

/* Of two copies of a trace, the longer. */
static const struct stored_process *find_stored_process(const struct trace *trace,
                                                        uint64_t identity)
{
    const struct stored_process *best = NULL;
    for (uint32_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = trace->files.at[i];
        uint32_t index = index_map_get(&file->processes_by_identity, identity);
        if (index != NO_INDEX && file->processes.at[index].has_state &&
            (!best || file->whole_size > best->file->whole_size))
            best = &file->processes.at[index];
    }
    return best;
}

void trace_detach(struct trace *trace)
{
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        free(trace->tracks.at[i].gaps.at);
    free(trace->tracks.at);
    memset(&trace->tracks, 0, sizeof trace->tracks);
    trace->start = trace->end = 0;
}

bool trace_attach(struct trace *trace, const struct profile *profile, struct error *error)
{
    struct trace_track track = {.first_start = profile_first_start(profile)};
    trace_detach(trace);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        track.process = &profile->processes.at[i];
        track.stored_process = find_stored_process(trace, track.process->facts.identity);
        if (track.stored_process && !add_tracks_of_process(trace, profile, track, error))
            return false;
    }
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        trace->start = smaller_of(i > 0 ? trace->start : UINT64_MAX, trace->tracks.at[i].start);
        trace->end = larger_of(trace->end, trace->tracks.at[i].end);
    }
    return true;
}

void trace_free(struct trace *trace)
{
    trace_detach(trace);
    for (uint32_t i = 0; i < trace->files.count; i++)
        trace_file_close(trace->files.at[i]);
    free(trace->files.at);
    *trace = (struct trace){0};
}
