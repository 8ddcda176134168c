/*
 * Gives a track's calls by their starts, though they are stored by their ends. A first pass
 * collects the few that began before their own chunk did. Then each chunk is sorted together with
 * those.
 */
#include "trace/track.h"

struct orderer {
    const struct trace_track *track;
    struct trace_visitor visitor;
    struct entry_list early; /* sorted; those before `next_early` have been given */
    uint32_t next_early;
    struct entry_list batch;
    ARRAY_OF(struct entry) around; /* the calls that hold the next one, outermost first */
    uint64_t reached;              /* no call may start before this */
};

static int earliest_outermost_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->start != b->start ? compare_numbers(a->start, b->start)
           : a->end != b->end   ? compare_numbers(b->end, a->end)
                                : compare_numbers(a->depth, b->depth);
}

static bool collect_early_calls(struct orderer *orderer, struct error *error)
{
    const struct trace_track *track = orderer->track;
    struct entry_list *list = &orderer->batch;
    uint64_t bound = 0;
    bool has_memory = true;
    for (uint32_t at = 0; has_memory && at < track_chunks(track)->count; at++) {
        const struct chunk *chunk = &track_chunks(track)->at[at];
        if (!track_load(track, chunk, CHUNK_ENTRIES, list, error))
            return false;
        for (uint32_t i = 0; has_memory && i < list->entries.count; i++)
            has_memory = list->entries.at[i].start >= bound ||
                         entry_list_add(&orderer->early, list->entries.at[i],
                                        entry_label(list, &list->entries.at[i]));
        bound = larger_of(bound, track_shifted(track, chunk->record.to));
    }
    for (uint32_t depth = 0; has_memory && depth < track->open_count; depth++) {
        const struct profile_label *label;
        const struct entry call = track_open_call(track, depth, &label);
        has_memory = entry_list_add(&orderer->early, call, label);
    }
    ARRAY_SORT(orderer->early.entries, earliest_outermost_first);
    return has_memory || fail_for_memory(error);
}

static bool holds(const struct entry *outer, const struct entry *inner)
{
    return outer->depth < inner->depth && (inner->start < outer->end || inner->end <= outer->end);
}

/* A zone that outlived the function that began it comes in pieces, which must not overlap. */
static bool give_call(struct orderer *orderer, struct entry call, const struct profile_label *label)
{
    for (; orderer->around.count > 0; orderer->around.count--) {
        const struct entry *before = &orderer->around.at[orderer->around.count - 1];
        call.start = larger_of(call.start, orderer->reached);
        call.end = larger_of(call.end, call.start);
        if (holds(before, &call)) {
            call.end = smaller_of(call.end, before->end);
            break;
        }
        orderer->reached = before->end;
    }
    orderer->reached = call.start = larger_of(call.start, orderer->reached);
    call.end = larger_of(call.end, call.start);
    call.ticks = call.end - call.start;
    struct trace_item item = track_item(orderer->track, &call, label);
    item.depth = orderer->around.count;
    orderer->visitor.visit(orderer->visitor.context, &item);
    return ARRAY_APPEND(orderer->around, call);
}

/* Gives the batch's calls that start at `from` or later, and the early ones that start before `to`.
 */
static bool give_batch(struct orderer *orderer, uint64_t from, uint64_t to)
{
    struct entry_list *batch = &orderer->batch;
    const struct entry_list *early = &orderer->early;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->entries.count; i++)
        if (batch->entries.at[i].start >= from)
            batch->entries.at[kept++] = batch->entries.at[i];
    batch->entries.count = kept;
    for (; orderer->next_early < early->entries.count; orderer->next_early++) {
        const struct entry *call = &early->entries.at[orderer->next_early];
        if (call->start >= to && to != UINT64_MAX)
            break;
        if (!entry_list_add(batch, *call, entry_label(early, call)))
            return false;
    }
    ARRAY_SORT(batch->entries, earliest_outermost_first);
    for (uint32_t i = 0; i < batch->entries.count; i++)
        if (!give_call(orderer, batch->entries.at[i], entry_label(batch, &batch->entries.at[i])))
            return false;
    return true;
}

bool trace_visit_in_order(const struct trace_track *track, struct trace_visitor visitor,
                          struct error *error)
{
    if (track->kind != STREAM_CALLS)
        return trace_visit(track, (struct trace_window){0, UINT64_MAX, 0}, visitor, error);
    struct orderer orderer = {track, .visitor = visitor};
    bool succeeded = collect_early_calls(&orderer, error);
    uint64_t to = 0;
    for (uint32_t i = 0; succeeded && i < track_chunks(track)->count; i++) {
        const struct chunk *chunk = &track_chunks(track)->at[i];
        uint64_t from = to;
        to = larger_of(from, track_shifted(track, chunk->record.to));
        succeeded = track_load(track, chunk, CHUNK_ENTRIES, &orderer.batch, error) &&
                    (give_batch(&orderer, from, to) || fail_for_memory(error));
    }
    entry_list_empty(&orderer.batch);
    succeeded = succeeded && (give_batch(&orderer, to, UINT64_MAX) || fail_for_memory(error));
    entry_list_free(&orderer.early);
    entry_list_free(&orderer.batch);
    free(orderer.around.at);
    return succeeded;
}
