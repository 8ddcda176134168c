/* Finds the document that a key names, and has it written. */
#include "formats/web/documents.h"

#include <stdlib.h>
#include <string.h>

typedef void web_writer(struct json *json, const struct web_subject *subject,
                        struct web_query query);

static const struct {
    const char *name;
    web_writer *write; /* NULL for the timeline, which is not JSON */
} documents[] = {
    {"overview", web_write_overview},   {"figures", web_write_figures},
    {"durations", web_write_durations}, {"frames", web_write_frames},
    {"listing", web_write_listing},     {"timeline", NULL},
};

static bool keeps_frame(const struct profile *profile, struct web_query query)
{
    if (query.thread_count == 0 || !(web_measure(profile, query.measure)->known & KNOWN_ON_TRACKS))
        return false;
    const struct history *history = &web_process_with_frames(profile, query)->history;
    return query.frame - web_first_frame(history) < history->frames.count;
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
    *query = (struct web_query){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2],
                                (uint32_t)numbers[3]};
    return *text == '\0' && numbers[0] <= profile->threads.count &&
           numbers[1] <= profile->threads.count - numbers[0] &&
           numbers[3] < web_measure_count(profile);
}

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline)
{
    return (struct web_subject){
        .profile = profile, .baseline = baseline, .first_start = profile_first_start(profile)};
}

static bool write_json(FILE *to, web_writer *write, struct web_subject *subject,
                       struct web_query query)
{
    const char *event = web_measure(subject->profile, query.measure)->name;
    struct json json;
    if (strcmp(event, subject->shown.event) != 0) {
        subject->shown = profile_showing(subject->profile, event);
        subject->elapsed = summary_find_elapsed(&subject->shown);
    }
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
        size_t length = strlen(documents[i].name);
        if (strncmp(key, documents[i].name, length) != 0 ||
            !parse_query(key + length, subject->profile, &query) ||
            (query.frame > 0 && documents[i].write != web_write_listing &&
             !keeps_frame(subject->profile, query)))
            continue;
        bool succeeded = documents[i].write ? write_json(to, documents[i].write, subject, query)
                                            : web_write_timeline(to, subject->profile);
        return succeeded ? WEB_WRITTEN : WEB_NO_MEMORY;
    }
    return WEB_NO_SUCH_DOCUMENT;
}
