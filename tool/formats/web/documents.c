#include "formats/web/documents.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool (*write)(FILE *to, const struct web_subject *subject, struct web_query query);
} documents[] = {
    {"overview", web_write_overview}, {"figures", web_write_figures},
    {"before", web_write_before},     {"durations", web_write_durations},
    {"frames", web_write_frames},     {"timeline", web_write_timeline},
};

const struct profile_process *web_process_with_frames(const struct profile *profile,
                                                      struct web_query query)
{
    return &profile->processes.at[query.thread_count == profile->threads.count
                                      ? profile_process_with_frames(profile)
                                      : profile->threads.at[query.first_thread].process];
}

bool web_start_playback(struct playback *playback, const struct profile *profile,
                        struct web_query query)
{
    uint32_t process = (uint32_t)(web_process_with_frames(profile, query) - profile->processes.at);
    return playback_start(playback, profile, process,
                          query.thread_count == 1 ? query.first_thread : NO_INDEX);
}

static bool keeps_frame(const struct profile *profile, struct web_query query)
{
    if (query.thread_count == 0)
        return false;
    const struct history *history = &web_process_with_frames(profile, query)->history;
    return query.frame - web_first_frame(history) < history->frames.count;
}

static bool parse_query(const char *text, const struct profile *profile, struct web_query *query)
{
    uint64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        if (*text != '/')
            return false;
        numbers[i] = strtoull(text + 1, &end, 10);
        text = end;
    }
    *query = (struct web_query){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2]};
    return *text == '\0' && numbers[0] <= profile->threads.count &&
           numbers[1] <= profile->threads.count - numbers[0] &&
           (query->frame == 0 || keeps_frame(profile, *query));
}

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline)
{
    return (struct web_subject){.profile = profile,
                                .baseline = baseline,
                                .first_start = profile_first_start(profile),
                                .elapsed = summary_find_elapsed(profile)};
}

enum web_result web_write_document(FILE *to, const struct web_subject *subject, const char *key)
{
    struct web_query query;
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        size_t length = strlen(documents[i].name);
        if (strncmp(key, documents[i].name, length) == 0 &&
            parse_query(key + length, subject->profile, &query))
            return documents[i].write(to, subject, query) ? WEB_WRITTEN : WEB_NO_MEMORY;
    }
    return WEB_NO_SUCH_DOCUMENT;
}

bool web_open_document(struct json *json, FILE *to)
{
    if (!json_start_compact(json, to))
        return false;
    json_open_object(json, NULL);
    return true;
}

bool web_close_document(struct json *json)
{
    json_close_object(json);
    return json_finish(json);
}

/* Control characters would be invisible in a page, so they are spelt out as in a report. */
void web_write_name(struct json *json, const char *key, const struct profile *profile,
                    uint32_t text)
{
    char *safe = text == NO_INDEX ? NULL : safe_text(profile->texts.at[text], KEEP_NO_CONTROLS);
    json->failed |= text != NO_INDEX && !safe;
    json_string(json, key, safe);
    free(safe);
}

void web_write_zone_names(struct json *json, const struct profile *profile)
{
    struct zone_labels labels = {.profile = NULL};
    json->failed |= !zone_labels_build(&labels, profile, NULL);
    json_open_array(json, "names");
    for (uint32_t i = 0; i < profile->zones.count; i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        json_open_array(json, NULL);
        web_write_name(json, NULL, profile, zone->name);
        web_write_name(json, NULL, profile, zone->full_name);
        web_write_name(json, NULL, profile, zone->file);
        json_number(json, NULL, zone->line);
        char *label = zone_label(&labels, i);
        json->failed |= !label;
        json_string(json, NULL, label);
        free(label);
        json_close_array(json);
    }
    json_close_array(json);
    zone_labels_free(&labels);
}
