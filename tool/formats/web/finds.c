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
        json_number(json, "depth", item->depth);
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

void web_write_slowest(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct trace part = part_of_trace(subject, query);
    struct trace_finds finds = {0};
    json->failed |=
        !trace_slowest(&part, (uint32_t)query.item - 1, MOST_FINDS, &finds, subject->error);
    write_finds(json, subject, &finds);
}
