/* What a track has in a window of time, at the resolution of a picture. */
#include "trace/track.h"

struct window_reader {
    const struct trace_track *track;
    struct trace_visitor visitor;
    uint64_t from, to; /* in ticks */
    struct thinner thinner;
};

static void give_item(void *context, const struct entry *entry, const struct profile_label *label)
{
    const struct window_reader *reader = context;
    const struct trace_item item = track_item(reader->track, entry, label);
    reader->visitor.visit(reader->visitor.context, &item);
}

/* A counter's line comes in from its last value before the window. */
static bool touches(const struct window_reader *reader, uint64_t from, uint64_t to)
{
    return from < reader->to && (to >= reader->from || reader->thinner.has_values);
}

static bool read_chunk(struct window_reader *reader, const struct chunk *chunk,
                       struct entry_list *list, struct error *error)
{
    const struct trace_track *track = reader->track;
    uint64_t to = track_shifted(track, chunk->record.to);
    if (!touches(reader, track_shifted(track, chunk->record.from), to))
        return true;
    bool outline_serves =
        UINT64_C(1) << chunk->record.grain_bits <= reader->thinner.cell_ticks || to < reader->from;
    if (!track_load(track, chunk,
                    outline_serves ? track_best_part(track, chunk, CHUNK_OUTLINE) : CHUNK_ENTRIES,
                    list, error))
        return false;
    for (uint32_t i = 0; i < list->entries.count; i++) {
        const struct entry *entry = &list->entries.at[i];
        if (touches(reader, entry->start, entry->end))
            thinner_add(&reader->thinner, entry, entry_label(list, entry));
    }
    return true;
}

bool trace_visit(const struct trace_track *track, struct trace_window window,
                 struct trace_visitor visitor, struct error *error)
{
    struct window_reader reader = {track, visitor, track_ticks(track, window.from),
                                   .to = track_ticks(track, saturating_sum(window.to, 1))};
    reader.thinner = (struct thinner){
        {give_item, &reader},
        track_ticks(track, saturating_sum(track_time(track, 0), window.resolution)),
        track->kind == STREAM_COUNTERS,
        .from = reader.from};
    struct entry_list list = {0};
    bool succeeded = true;
    if (window.to < track_time(track, 0))
        return true;
    for (uint32_t i = 0; succeeded && i < track_chunks(track)->count; i++)
        succeeded = read_chunk(&reader, &track_chunks(track)->at[i], &list, error);
    entry_list_free(&list);
    succeeded = (thinner_finish(&reader.thinner) || fail_for_memory(error)) && succeeded;
    for (uint32_t depth = 0; succeeded && depth < track->open_count; depth++) {
        const struct profile_label *label;
        const struct entry call = track_open_call(track, depth, &label);
        if (touches(&reader, call.start, call.end))
            give_item(&reader, &call, label);
    }
    return succeeded;
}
