/* Finds the document that a key names, and has it written. */
#include "formats/web/documents.h"

#include <stdlib.h>
#include <string.h>

typedef void web_writer(struct json *json, const struct web_subject *subject,
                        struct web_query query);

static bool has_tracks(const struct profile *profile, struct web_query query)
{
    return query.thread_count > 0 && (web_measure(profile, query.measure)->known & KNOWN_ON_TRACKS);
}

static bool is_kept_frame_or_none(const struct profile *profile, struct web_query query)
{
    if (query.item == 0 || !has_tracks(profile, query))
        return query.item == 0;
    const struct history *history =
        web_history(web_process_with_frames(profile, query), query.frame_set);
    return query.item - web_first_frame(history) < history->frames.count;
}

static bool is_slow_call(const struct profile *profile, struct web_query query)
{
    if (!has_tracks(profile, query))
        return false;
    const struct profile_process *process =
        &profile->processes.at[profile->threads.at[query.first_thread].process];
    return query.item - 1 < process->timelines.count &&
           process->timelines.at[query.item - 1].is_slow_call;
}

static bool is_process_or_none(const struct profile *profile, struct web_query query)
{
    return query.item <= profile->processes.count;
}

static bool is_zone(const struct profile *profile, struct web_query query)
{
    return query.item - 1 < profile->zones.count;
}

static const struct {
    const char *name;
    web_writer *write; /* NULL for the timeline, which is not JSON */
    bool (*has_item)(const struct profile *profile, struct web_query query); /* NULL takes any */
} documents[] = {
    {"overview", web_write_overview, NULL},
    {"states", web_write_states, NULL},
    {"run", web_write_run, is_process_or_none},
    {"figures", web_write_figures, is_kept_frame_or_none},
    {"slow-call", web_write_slow_call, is_slow_call},
    {"durations", web_write_durations, NULL},
    {"frames", web_write_frames, NULL},
    {"listing", web_write_listing, NULL},
    {"changes", web_write_changes, NULL},
    {"search", web_write_search, NULL},
    {"slowest", web_write_slowest, is_zone},
    {"timeline", NULL, NULL},
};

/* Moves past the prefix, if the text has it. */
static bool skip(const char **text, const char *prefix)
{
    bool has_it = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* They come in this order. The text is last, so that it may hold anything. */
static bool parse_options(const char *text, struct web_query *query)
{
    const struct {
        const char *prefix;
        uint64_t *number;
    } options[] = {{";frames=", &query->frame_set},
                   {";from=", &query->from},
                   {";to=", &query->to},
                   {";resolution=", &query->resolution},
                   {";last=", &query->last_item}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        char *end;
        if (!skip(&text, options[i].prefix))
            continue;
        *options[i].number = strtoull(text, &end, 10);
        text = end;
    }
    bool has_text = skip(&text, ";text=");
    query->text = text;
    return (has_text || *text == '\0') && query->from <= query->to;
}

static bool parse_query(const char *text, const struct profile *profile, struct web_query *query)
{
    uint64_t numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        if (*text != '/')
            return false;
        numbers[i] = strtoull(text + 1, &end, 10);
        text = end;
    }
    *query = (struct web_query){.first_thread = (uint32_t)numbers[0],
                                .thread_count = (uint32_t)numbers[1],
                                .item = numbers[2],
                                .measure = (uint32_t)numbers[3]};
    return parse_options(text, query) && numbers[0] <= profile->threads.count &&
           numbers[1] <= profile->threads.count - numbers[0] &&
           numbers[3] < web_measure_count(profile);
}

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline,
                                  const char *source)
{
    static const struct trace no_trace;
    return (struct web_subject){.profile = profile,
                                .trace = &no_trace,
                                .most_traced_items = 300000,
                                .most_traced_columns = 1024,
                                .baseline = baseline,
                                .source = source,
                                .first_start = profile_first_start(profile)};
}

/* A part of the threads lies in one process, and its shares are of that one's time. */
static void show_measure(struct web_subject *subject, struct web_query query)
{
    const struct profile *profile = subject->profile;
    const char *event = web_measure(profile, query.measure)->name;
    uint32_t process = query.thread_count > 0 && query.thread_count < profile->threads.count
                           ? profile->threads.at[query.first_thread].process
                           : NO_INDEX;
    if (strcmp(event, subject->shown.event) == 0 && process == subject->elapsed_process)
        return;
    subject->shown = profile_showing(profile, event);
    subject->elapsed_process = process;
    subject->elapsed = process == NO_INDEX ? summary_find_elapsed(&subject->shown)
                                           : summary_find_elapsed_of(&subject->shown, process);
}

static bool write_json(FILE *to, web_writer *write, struct web_subject *subject,
                       struct web_query query)
{
    struct json json;
    show_measure(subject, query);
    if (!json_start_compact(&json, to))
        return false;
    json_open_object(&json, NULL);
    write(&json, subject, query);
    json_close_object(&json);
    return json_finish(&json);
}

enum web_result web_write_document(FILE *to, struct web_subject *subject, const char *key)
{
    struct web_query query;
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        const char *rest = key;
        if (!skip(&rest, documents[i].name) || !parse_query(rest, subject->profile, &query) ||
            (query.to > 0 && subject->trace->tracks.count == 0) ||
            (subject->baseline && !web_offers_measure(subject, query.measure)) ||
            (documents[i].has_item && !documents[i].has_item(subject->profile, query)))
            continue;
        bool succeeded = documents[i].write ? write_json(to, documents[i].write, subject, query)
                                            : web_write_timeline(to, subject, query);
        return succeeded ? WEB_WRITTEN : WEB_FAILED;
    }
    return WEB_NO_SUCH_DOCUMENT;
}
