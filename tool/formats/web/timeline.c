/*
 * The timeline for the page: all of it, or a window of some tracks of a trace. A million calls are
 * too slow as JSON, so it is a run of LEB128 numbers, which web/src/data/tracks.ts reads.
 */
#include "analysis/timeline.h"
#include "formats/web/documents.h"

#include <stdlib.h>

/* A trace with more entries than the subject's limit is merged, until it has about that many. */
enum { FEWEST_COLUMNS = 16, ITEMS_IN_A_COLUMN = 2 };

enum { IS_OPEN = 1, IS_WAIT = 2, IS_MERGED = 4, HAS_TEXT = 8, HAS_VALUE = 16, FLAG_BITS = 5 };

struct track_head {
    uint32_t id; /* its place in the trace, from 1; or 0 if it is the profile's own */
    enum stream_kind kind;
    uint32_t thread; /* for frames, the first of their process */
    uint32_t item;   /* of its slow call, or its set of frames; or 0 */
    uint32_t depths;
    uint64_t start, end;
    uint64_t kept_from; /* 0 if no early calls are missing */
    uint64_t resolution;
    const struct trace_gap *gaps;
    uint32_t gap_count;
};

struct track_writer {
    FILE *to;
    uint64_t start; /* of the item before */
};

static void put_number(FILE *to, uint64_t number)
{
    uint8_t bytes[10];
    fwrite_unlocked(bytes, 1, (size_t)(encode_number(bytes, number) - bytes), to);
}

static void put_string(FILE *to, const char *string)
{
    put_number(to, strlen(string));
    fputs_unlocked(string, to);
}

static struct track_writer begin_track(FILE *to, const struct track_head *head)
{
    const uint64_t numbers[] = {head->id,         head->kind,     head->thread, head->item,
                                head->depths,     head->start,    head->end,    head->kept_from,
                                head->resolution, head->gap_count};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(to, numbers[i]);
    for (uint32_t i = 0; i < head->gap_count; i++) {
        put_number(to, head->gaps[i].start);
        put_number(to, head->gaps[i].end);
        put_number(to, head->gaps[i].count);
    }
    return (struct track_writer){to, head->start};
}

static void end_track(const struct track_writer *writer)
{
    put_number(writer->to, 0);
}

static void put_label(FILE *to, const struct profile_label *label)
{
    /* Room for each byte as an escape. */
    char words[4 * LABEL_TEXT_MAX + 1];
    if (label_text(label).bytes) {
        safe_text_into(words, sizeof words, label_text(label), KEEP_NO_CONTROLS);
        put_string(to, words);
    }
    if (label_has_value(label)) {
        label_format_value(label, words);
        put_string(to, words);
    }
}

static void put_item(void *context, const struct trace_item *item)
{
    struct track_writer *writer = context;
    FILE *to = writer->to;
    unsigned flags = (item->is_open ? IS_OPEN : 0) | (item->is_wait ? IS_WAIT : 0) |
                     (item->count > 1 ? IS_MERGED : 0) |
                     (label_text(item->label).bytes ? HAS_TEXT : 0) |
                     (label_has_value(item->label) ? HAS_VALUE : 0);
    put_number(to, ((uint64_t)item->depth + 1) << FLAG_BITS | flags);
    /* The lowest bit is the sign. */
    put_number(to, item->start >= writer->start ? (item->start - writer->start) * 2
                                                : (writer->start - item->start) * 2 + 1);
    put_number(to, ticks_since(item->end, item->start));
    put_number(to, item->zone == NO_INDEX ? 0 : (uint64_t)item->zone + 1);
    if (item->count > 1) {
        put_number(to, item->count);
        put_number(to, item->busy);
    }
    put_label(to, item->label);
    writer->start = item->start;
}

static void put_kept_calls(FILE *to, const struct profile *profile,
                           const struct timeline_track *track)
{
    const struct profile_process *process = &profile->processes.at[track->thread->process];
    struct track_head head = {
        .kind = STREAM_CALLS,
        .thread = (uint32_t)(track->thread - profile->threads.at),
        .item = track->is_slow_call ? (uint32_t)(track->source - process->timelines.at) + 1 : 0,
        .start = track->calls.at[0].start,
        .kept_from = track->is_cut ? UINT64_MAX : 0};
    for (uint32_t i = 0; i < track->calls.count; i++) {
        head.depths = (uint32_t)larger_of(head.depths, track->calls.at[i].depth + 1);
        head.end = larger_of(head.end, track->calls.at[i].end);
        head.kept_from = smaller_of(head.kept_from, track->calls.at[i].end);
    }
    struct track_writer writer = begin_track(to, &head);
    for (uint32_t i = 0; i < track->calls.count; i++) {
        const struct timeline_call *call = &track->calls.at[i];
        put_item(&writer, &(struct trace_item){.start = call->start,
                                               .end = call->end,
                                               .zone = call->zone,
                                               .depth = call->depth,
                                               .is_open = call->is_open,
                                               .label = call->label});
    }
    end_track(&writer);
}

static uint64_t time_of_message(const struct web_subject *subject,
                                const struct profile_thread *thread, uint32_t message)
{
    return timeline_time(subject->first_start, &subject->profile->processes.at[thread->process],
                         thread->messages.at[message].ticks);
}

static void put_kept_messages(FILE *to, const struct web_subject *subject, uint32_t index)
{
    const struct profile_thread *thread = &subject->profile->threads.at[index];
    struct track_writer writer = begin_track(
        to,
        &(struct track_head){.kind = STREAM_MESSAGES,
                             .thread = index,
                             .depths = 1,
                             .start = time_of_message(subject, thread, 0),
                             .end = time_of_message(subject, thread, thread->messages.count - 1)});
    for (uint32_t i = 0; i < thread->messages.count; i++) {
        uint64_t time = time_of_message(subject, thread, i);
        put_item(&writer, &(struct trace_item){
                              .start = time,
                              .end = time,
                              .zone = NO_INDEX,
                              .label = label_in(&thread->labels, thread->messages.at[i].label)});
    }
    end_track(&writer);
}

/* For each thread, a bit for each kind of track that the trace has of it. */
static uint8_t *find_traced_kinds(const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    uint8_t *kinds = calloc((size_t)profile->threads.count + 1, sizeof *kinds);
    for (uint32_t i = 0; kinds && i < subject->trace->tracks.count; i++) {
        const struct trace_track *track = &subject->trace->tracks.at[i];
        if (track->thread)
            kinds[track->thread - profile->threads.at] |= (uint8_t)(1 << track->kind);
    }
    return kinds;
}

/* The slow calls, and whatever else the trace does not have more of. */
static bool put_kept_tracks(FILE *to, const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    uint8_t *traced = find_traced_kinds(subject);
    timeline_tracks tracks;
    bool succeeded = timeline_build(&tracks, profile) && traced;
    for (uint32_t i = 0; succeeded && i < tracks.count; i++)
        if (tracks.at[i].is_slow_call ||
            !(traced[tracks.at[i].thread - profile->threads.at] & 1 << STREAM_CALLS))
            put_kept_calls(to, profile, &tracks.at[i]);
    for (uint32_t i = 0; succeeded && i < profile->threads.count; i++)
        if (profile->threads.at[i].messages.count > 0 && !(traced[i] & 1 << STREAM_MESSAGES))
            put_kept_messages(to, subject, i);
    timeline_free(&tracks);
    free(traced);
    return succeeded;
}

static bool is_drawn(const struct trace_track *track)
{
    return track->kind != STREAM_COUNTERS && (track->count > 0 || track->gaps.count > 0);
}

static bool put_traced_track(FILE *to, const struct web_subject *subject, uint32_t index,
                             struct trace_window window)
{
    const struct trace_track *track = &subject->trace->tracks.at[index];
    if (!is_drawn(track))
        return true;
    const uint32_t depths =
        web_is_sampled(track) ? web_sampled_depths(subject->profile, track) : track->depths;
    struct track_writer writer =
        begin_track(to, &(struct track_head){.id = index + 1,
                                             .kind = track->kind,
                                             .thread = web_thread_of_track(subject->profile, track),
                                             .item = web_frame_set_id(track->frame_set),
                                             .depths = (uint32_t)larger_of(depths, 1),
                                             .start = track->start,
                                             .end = track->end,
                                             .resolution = window.resolution,
                                             .gaps = track->gaps.at,
                                             .gap_count = track->gaps.count});
    const struct trace_visitor visitor = {put_item, &writer};
    bool succeeded = web_is_sampled(track)
                         ? web_visit_sampled(subject, track, window, NO_INDEX, visitor)
                         : trace_visit(track, window, visitor, subject->error);
    end_track(&writer);
    return succeeded;
}

static struct trace_window whole_window(const struct web_subject *subject)
{
    const struct trace *trace = subject->trace;
    uint64_t entries = 0;
    uint64_t rows = 1;
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        if (is_drawn(&trace->tracks.at[i])) {
            entries += trace->tracks.at[i].count;
            rows += trace->tracks.at[i].depths;
        }
    }
    uint64_t columns = subject->most_traced_items / ITEMS_IN_A_COLUMN / rows;
    columns = larger_of(smaller_of(columns, subject->most_traced_columns), FEWEST_COLUMNS);
    return (struct trace_window){
        trace->start, trace->end,
        entries <= subject->most_traced_items ? 0 : (trace->end - trace->start) / columns + 1};
}

bool web_write_timeline(FILE *to, const struct web_subject *subject, struct web_query query)
{
    const uint32_t count = subject->trace->tracks.count;
    const bool is_whole = query.item == 0;
    const struct trace_window window =
        is_whole ? whole_window(subject)
                 : (struct trace_window){query.from, query.to, query.resolution};
    const uint64_t last = is_whole ? count : smaller_of(query.last_item, count);
    for (uint64_t id = larger_of(query.item, 1); id <= last; id++)
        if (!put_traced_track(to, subject, (uint32_t)id - 1, window))
            return false;
    return !is_whole || put_kept_tracks(to, subject);
}
