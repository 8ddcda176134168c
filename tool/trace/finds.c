/* Finds a few entries among all of a trace's: those with a text, and a zone's slowest. */
#include "trace/track.h"

#include <errno.h>

/* Keeps the `limit` finds that rank lowest. */
struct finder {
    struct trace_finds *finds;
    uint32_t limit;
    uint64_t (*rank)(const struct trace_item *item);
    struct entry_list list;
};

static bool would_keep(const struct finder *finder, uint64_t rank)
{
    uint32_t count = finder->finds->found.count;
    return count < finder->limit ||
           (count > 0 && rank < finder->rank(&finder->finds->found.at[count - 1].item));
}

static bool consider(struct finder *finder, struct trace_find find, struct error *error)
{
    struct trace_finds *finds = finder->finds;
    const struct profile_label *label = find.item.label;
    uint64_t rank = finder->rank(&find.item);
    if (!would_keep(finder, rank))
        return true;
    if (finds->found.count == finder->limit)
        free((void *)finds->found.at[--finds->found.count].item.label);
    size_t size = label ? sizeof *label + label->length + 1 : 0;
    void *copy = label ? malloc(size) : NULL;
    if ((label && !copy) || !ARRAY_GROW(finds->found, 1)) {
        free(copy);
        return fail_for_memory(error);
    }
    find.item.label = label ? memcpy(copy, label, size) : NULL;
    uint32_t at = finds->found.count - 1;
    for (; at > 0 && finder->rank(&finds->found.at[at - 1].item) > rank; at--)
        finds->found.at[at] = finds->found.at[at - 1];
    finds->found.at[at] = find;
    return true;
}

static bool consider_loaded(struct finder *finder, const struct trace_track *track, uint32_t chunk,
                            uint32_t place, struct error *error)
{
    const struct entry *entry = &finder->list.entries.at[place];
    const struct trace_item item = track_item(track, entry, entry_label(&finder->list, entry));
    return consider(finder, (struct trace_find){track, item, chunk, place}, error);
}

void trace_finds_free(struct trace_finds *finds)
{
    for (uint32_t i = 0; i < finds->found.count; i++)
        free((void *)finds->found.at[i].item.label);
    free(finds->found.at);
    *finds = (struct trace_finds){0};
}

struct sought {
    const char *text;
    bool is_number;
    uint64_t number;
    uint64_t from;
};

static bool matches(const struct sought *sought, const struct profile_label *label)
{
    return (label_text(label).bytes && strcasestr(label->text, sought->text)) ||
           (label_has_value(label) && sought->is_number && label->value == sought->number);
}

static bool any_matches(const struct sought *sought, const struct entry_list *list)
{
    for (uint32_t i = 0; i < list->entries.count; i++)
        if (matches(sought, entry_label(list, &list->entries.at[i])))
            return true;
    return false;
}

static uint64_t rank_by_start(const struct trace_item *item)
{
    return item->start;
}

static bool search_track(struct finder *finder, const struct trace_track *track,
                         const struct sought *sought, struct error *error)
{
    uint64_t from = track_ticks(track, sought->from);
    bool succeeded = true;
    for (uint32_t at = 0; succeeded && at < track_chunks(track)->count; at++) {
        const struct chunk *chunk = &track_chunks(track)->at[at];
        if (!(chunk->record.flags & CHUNK_HAS_LABELS) ||
            track_shifted(track, chunk->record.to) < from ||
            !would_keep(finder, track_time(track, track_shifted(track, chunk->record.from))))
            continue;
        succeeded =
            trace_file_load(track->stored_process->file, chunk, CHUNK_LABELS, &finder->list, error);
        if (!succeeded || !any_matches(sought, &finder->list))
            continue;
        succeeded = track_load(track, chunk, CHUNK_ENTRIES, &finder->list, error);
        for (uint32_t i = 0; succeeded && i < finder->list.entries.count; i++) {
            const struct entry *entry = &finder->list.entries.at[i];
            if (entry->start >= from && matches(sought, entry_label(&finder->list, entry)))
                succeeded = consider_loaded(finder, track, at, i, error);
        }
    }
    for (uint32_t depth = 0; succeeded && depth < track->open_count; depth++) {
        const struct profile_label *label;
        const struct entry call = track_open_call(track, depth, &label);
        if (call.start >= from && matches(sought, label))
            succeeded = consider(
                finder, (struct trace_find){track, track_item(track, &call, label), NO_INDEX, 0},
                error);
    }
    return succeeded;
}

bool trace_search(const struct trace *trace, const char *text, uint64_t from, uint32_t limit,
                  struct trace_finds *finds, struct error *error)
{
    struct finder finder = {finds, limit, .rank = rank_by_start};
    char *end;
    errno = 0;
    struct sought sought = {text, .number = strtoull(text, &end, 10), .from = from};
    sought.is_number = end != text && *end == '\0' && errno == 0;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < trace->tracks.count; i++)
        if (trace->tracks.at[i].kind == STREAM_CALLS || trace->tracks.at[i].kind == STREAM_MESSAGES)
            succeeded = search_track(&finder, &trace->tracks.at[i], &sought, error);
    entry_list_free(&finder.list);
    return succeeded;
}

/* A chunk that has calls of the zone. */
struct candidate {
    uint64_t longest;
    const struct trace_track *track;
    uint32_t chunk;
};

typedef ARRAY_OF(struct candidate) candidate_list;

static int longest_candidate_first(const void *left, const void *right)
{
    return compare_numbers(((const struct candidate *)right)->longest,
                           ((const struct candidate *)left)->longest);
}

static uint64_t rank_by_length(const struct trace_item *item)
{
    return UINT64_MAX - item->busy;
}

static bool is_call_of(const struct trace_track *track, const struct entry *entry, uint32_t zone)
{
    return !entry->is_wait && profile_zone_of_step(track->thread, entry->step) == zone;
}

static bool add_candidates(candidate_list *candidates, const struct trace_track *track,
                           uint32_t zone, struct entry_list *list, struct error *error)
{
    for (uint32_t at = 0; track->kind == STREAM_CALLS && at < track_chunks(track)->count; at++) {
        const struct chunk *chunk = &track_chunks(track)->at[at];
        uint64_t longest = 0;
        bool has_zone = false;
        if (!track_load(track, chunk, track_best_part(track, chunk, CHUNK_SUMS), list, error))
            return false;
        for (uint32_t i = 0; i < list->entries.count; i++) {
            const struct entry *entry = &list->entries.at[i];
            if (!is_call_of(track, entry, zone))
                continue;
            has_zone = true;
            longest = larger_of(longest, entry->end - entry->start);
        }
        longest = profile_ticks_to_ns(track->process, longest);
        if (has_zone && !ARRAY_APPEND(*candidates, (struct candidate){longest, track, at}))
            return fail_for_memory(error);
    }
    return true;
}

bool trace_slowest(const struct trace *trace, uint32_t zone, uint32_t limit,
                   struct trace_finds *finds, struct error *error)
{
    struct finder finder = {finds, limit, .rank = rank_by_length};
    candidate_list candidates = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < trace->tracks.count; i++)
        succeeded = add_candidates(&candidates, &trace->tracks.at[i], zone, &finder.list, error);
    ARRAY_SORT(candidates, longest_candidate_first);
    for (uint32_t at = 0; succeeded && at < candidates.count &&
                          would_keep(&finder, UINT64_MAX - candidates.at[at].longest);
         at++) {
        const struct trace_track *track = candidates.at[at].track;
        uint32_t chunk = candidates.at[at].chunk;
        succeeded =
            track_load(track, &track_chunks(track)->at[chunk], CHUNK_ENTRIES, &finder.list, error);
        for (uint32_t i = 0; succeeded && i < finder.list.entries.count; i++)
            if (is_call_of(track, &finder.list.entries.at[i], zone))
                succeeded = consider_loaded(&finder, track, chunk, i, error);
    }
    free(candidates.at);
    entry_list_free(&finder.list);
    return succeeded;
}
