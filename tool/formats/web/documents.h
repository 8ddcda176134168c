/*
 * What the web view's page asks for. `lapse serve` writes a document when it is wanted, and a
 * one-file page holds them all. Page and documents come from one binary, so they may change freely;
 * web/src/data/documents.ts is their other half.
 */
#ifndef LAPSE_FORMATS_WEB_DOCUMENTS_H
#define LAPSE_FORMATS_WEB_DOCUMENTS_H

#include "formats/web/fields.h"
#include "source/baseline.h"
#include "view/playback.h"

struct web_subject {
    const struct profile *profile;
    const struct baseline *baseline; /* or NULL */
    const char *source;              /* as the user gave it; NULL for all processes */
    /* These are kept from one document to the next, since each takes a pass over the profile. */
    uint64_t first_start, elapsed;
    struct profile shown;     /* with the measure that `elapsed` is of */
    uint32_t elapsed_process; /* whose that is, or NO_INDEX for the whole profile's */
    bool is_live;             /* it follows processes as they run, though all may have ended */
    bool can_steer;
    bool may_read_code; /* the binaries and sources that the profile names */
};

/* A document's key is NAME/FIRST_THREAD/THREAD_COUNT/ITEM/MEASURE. */
struct web_query {
    uint32_t first_thread;
    uint32_t thread_count;
    /* From 1, or else 0: a frame, a zone, a process, or one of a process's timelines. */
    uint64_t item;
    uint32_t measure; /* its column in the first process */
};

enum web_result { WEB_WRITTEN, WEB_NO_SUCH_DOCUMENT, WEB_NO_MEMORY };

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline,
                                  const char *source);
enum web_result web_write_document(FILE *to, struct web_subject *subject, const char *key);
/* Whether the page offers it: every process must have it, and so must the earlier profile. */
bool web_offers_measure(const struct web_subject *subject, uint32_t measure);

/* Each writes the fields of one object. Its tables are a list for each column. */
void web_write_overview(struct json *json, const struct web_subject *subject,
                        struct web_query query);
void web_write_states(struct json *json, const struct web_subject *subject, struct web_query query);
void web_write_run(struct json *json, const struct web_subject *subject, struct web_query query);
void web_write_figures(struct json *json, const struct web_subject *subject,
                       struct web_query query);
void web_write_slow_call(struct json *json, const struct web_subject *subject,
                         struct web_query query);
void web_write_durations(struct json *json, const struct web_subject *subject,
                         struct web_query query);
void web_write_frames(struct json *json, const struct web_subject *subject, struct web_query query);
void web_write_listing(struct json *json, const struct web_subject *subject,
                       struct web_query query);
/* Returns false if memory runs out. */
bool web_write_timeline(FILE *to, const struct profile *profile);

/* The fields `zones` and `comparison` of the figures. */
void web_write_comparison(struct json *json, const struct web_subject *subject,
                          const struct comparison *comparison);
/* A field of the overview. */
void web_write_processes(struct json *json, const struct web_subject *subject);

/* Whose frames a choice of threads shows. It must hold a thread. */
const struct profile_process *web_process_with_frames(const struct profile *profile,
                                                      struct web_query query);
bool web_start_playback(struct playback *playback, const struct profile *profile,
                        struct web_query query);

/* Only the whole run of all threads is. */
static inline bool web_is_compared(const struct web_subject *subject, struct web_query query)
{
    return subject->baseline && query.item == 0 &&
           query.thread_count == subject->profile->threads.count;
}

/* A profile without processes has one measure too. */
static inline uint32_t web_measure_count(const struct profile *profile)
{
    return profile->processes.count > 0 ? profile->processes.at[0].measures.count : 1;
}

static inline const struct measure *web_measure(const struct profile *profile, uint32_t measure)
{
    return profile->processes.count > 0 ? &profile->processes.at[0].measures.at[measure]
                                        : profile_measure(profile);
}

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
