/* What the page cannot find in the part of a trace that it holds: labels, and the slowest calls. */
#include "formats/web/documents.h"

/* One more than the page lists, so that it can tell that there are more. */
enum { MOST_FINDS = 201 };

/* Only the tracks of the chosen threads. It shares all else with the whole. */
static struct trace part_of_trace(const struct web_subject *subject, struct web_query query)
{
    struct trace part = *subject->trace;
    uint32_t first = part.tracks.count;
    uint32_t end = first;
    for (uint32_t i = 0; i < part.tracks.count; i++) {
        if (web_chooses_track(subject->profile, query, &part.tracks.at[i])) {
            first = (uint32_t)smaller_of(first, i);
            end = i + 1;
        }
    }
    part.tracks.at = first < end ? part.tracks.at + first : NULL;
    part.tracks.count = end - first;
    return part;
}

/* Frees them. */
static void write_finds(struct json *json, const struct web_subject *subject,
                        struct trace_finds *finds)
{
    for (uint32_t i = 0; json_next_object(json, "finds", i, finds->found.count); i++) {
        const struct trace_track *track = finds->found.at[i].track;
        const struct trace_item *item = &finds->found.at[i].item;
        json_number(json, "thread", web_thread_of_track(subject->profile, track));
        json_number(json, "slowCall", 0);
        json_number(json, "zone", item->zone == NO_INDEX ? 0 : (uint64_t)item->zone + 1);
        json_number(json, "depth",
                    web_is_sampled(track) ? web_sampled_depth(subject->profile, track->thread, item)
                                          : item->depth);
        json_number(json, "from", item->start);
        json_number(json, "to", item->end);
        json_boolean(json, "isMessage", track->kind == STREAM_MESSAGES);
        json_boolean(json, "isWait", item->is_wait);
        web_write_label(json, item->label);
    }
    trace_finds_free(finds);
}

void web_write_search(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct trace part = part_of_trace(subject, query);
    struct trace_finds finds = {0};
    json->failed |= !trace_search(&part, query.text, 0, MOST_FINDS, &finds, subject->error);
    write_finds(json, subject, &finds);
}

/* Gathers a zone's longest stretches in a sampled trace. They have no labels. */
struct gatherer {
    struct trace_finds *finds;
    const struct trace_track *track;
    bool is_out_of_memory;
};

static int longest_find_first(const void *left, const void *right)
{
    const struct trace_item *a = &((const struct trace_find *)left)->item;
    const struct trace_item *b = &((const struct trace_find *)right)->item;
    return a->busy != b->busy ? compare_numbers(b->busy, a->busy)
                              : compare_numbers(a->start, b->start);
}

static void keep_longest(struct trace_finds *finds)
{
    ARRAY_SORT(finds->found, longest_find_first);
    finds->found.count = (uint32_t)smaller_of(finds->found.count, MOST_FINDS);
}

static void gather_item(void *context, const struct trace_item *item)
{
    struct gatherer *gatherer = context;
    struct trace_find find = {.track = gatherer->track, .item = *item};
    find.item.label = NULL;
    gatherer->is_out_of_memory |= !ARRAY_APPEND(gatherer->finds->found, find);
    if (gatherer->finds->found.count >= 4 * MOST_FINDS)
        keep_longest(gatherer->finds);
}

/* trace_slowest would rank their pieces. */
static bool find_longest_stretches(const struct web_subject *subject, const struct trace *trace,
                                   uint32_t zone, struct trace_finds *finds)
{
    const struct trace_window whole = {trace->start, trace->end, 0};
    struct gatherer gatherer = {.finds = finds};
    const struct trace_visitor visitor = {gather_item, &gatherer};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < trace->tracks.count; i++) {
        gatherer.track = &trace->tracks.at[i];
        if (web_is_sampled(gatherer.track))
            succeeded = web_visit_sampled(subject, gatherer.track, whole, zone, visitor);
    }
    keep_longest(finds);
    return succeeded && !gatherer.is_out_of_memory;
}

void web_write_slowest(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct trace part = part_of_trace(subject, query);
    const uint32_t zone = (uint32_t)query.item - 1;
    const bool is_sampled = part.tracks.count > 0 && !process_is_recorded(part.tracks.at->process);
    struct trace_finds finds = {0};
    json->failed |= !(is_sampled ? find_longest_stretches(subject, &part, zone, &finds)
                                 : trace_slowest(&part, zone, MOST_FINDS, &finds, subject->error));
    write_finds(json, subject, &finds);
}
