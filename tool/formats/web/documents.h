/*
 * What the web view's page asks for. `lapse serve` writes a document when it is wanted, and a
 * one-file page holds them all. Page and documents come from one binary, so they may change freely;
 * web/src/data/documents.ts is their other half.
 */
#ifndef LAPSE_FORMATS_WEB_DOCUMENTS_H
#define LAPSE_FORMATS_WEB_DOCUMENTS_H

#include "formats/json.h"
#include "source/baseline.h"
#include "view/playback.h"

struct web_subject {
    const struct profile *profile;
    const struct baseline *baseline; /* or NULL */
    uint64_t first_start, elapsed;   /* found once, since each takes a pass over every process */
    bool is_live;
    bool can_steer;
};

/* A document's key is NAME/FIRST_THREAD/THREAD_COUNT/FRAME. */
struct web_query {
    uint32_t first_thread;
    uint32_t thread_count;
    uint64_t frame; /* counted from 1; 0 is the whole run */
};

enum web_result { WEB_WRITTEN, WEB_NO_SUCH_DOCUMENT, WEB_NO_MEMORY };

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline);
enum web_result web_write_document(FILE *to, const struct web_subject *subject, const char *key);

/* Each returns false if memory runs out. */
bool web_write_overview(FILE *to, const struct web_subject *subject, struct web_query query);
bool web_write_figures(FILE *to, const struct web_subject *subject, struct web_query query);
bool web_write_before(FILE *to, const struct web_subject *subject, struct web_query query);
bool web_write_durations(FILE *to, const struct web_subject *subject, struct web_query query);
bool web_write_frames(FILE *to, const struct web_subject *subject, struct web_query query);
bool web_write_timeline(FILE *to, const struct web_subject *subject, struct web_query query);

/* What the writers share. A document is one object, and its tables are a list for each column. */
bool web_open_document(struct json *json, FILE *to);
bool web_close_document(struct json *json);
void web_write_name(struct json *json, const char *key, const struct profile *profile,
                    uint32_t text);
void web_write_zone_names(struct json *json, const struct profile *profile);

/* Whose frames a choice of threads shows. It must hold a thread. */
const struct profile_process *web_process_with_frames(const struct profile *profile,
                                                      struct web_query query);
bool web_start_playback(struct playback *playback, const struct profile *profile,
                        struct web_query query);

static inline uint64_t web_first_frame(const struct history *history)
{
    return larger_of(history->count, history->frames.count) - history->frames.count + 1;
}

/* The page knows a zone by its index in the profile plus one, and the root as 0. */
static inline uint32_t web_zone_id(const struct summary *summary, uint32_t zone)
{
    return zone == 0 ? 0 : summary->zones.at[zone].id + 1;
}

#endif
