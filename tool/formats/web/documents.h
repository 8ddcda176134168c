/*
 * What the web view's page asks for. `lapse serve` writes a document when it is wanted, and a
 * one-file page holds them all. Page and documents come from one binary, so they may change freely;
 * web/src/data/documents.ts is their other half.
 */
#ifndef LAPSE_FORMATS_WEB_DOCUMENTS_H
#define LAPSE_FORMATS_WEB_DOCUMENTS_H

#include "formats/web/fields.h"
#include "source/baseline.h"
#include "trace/query.h"
#include "view/playback.h"

struct web_subject {
    const struct profile *profile;
    const struct baseline *baseline; /* or NULL */
    const struct trace *trace;       /* it may have no tracks */
    const char *source;              /* as the user gave it; NULL for all processes */
    /* These are kept from one document to the next, since each takes a pass over the profile. */
    uint64_t first_start, elapsed;
    struct profile shown;     /* with the measure that `elapsed` is of */
    uint32_t elapsed_process; /* whose that is, or NO_INDEX for the whole profile's */
    bool is_live;             /* it follows processes as they run, though all may have ended */
    bool can_steer;
    bool may_read_code; /* the binaries and sources that the profile names */
    /* How much of a trace the page gets at first: items in all, and columns across the run. */
    uint64_t most_traced_items, most_traced_columns;
    struct error *error; /* for what is wrong with the trace; it must be set if there is one */
};

/* A document's key is NAME/FIRST_THREAD/THREAD_COUNT/ITEM/MEASURE, and then any ;OPTION=VALUE. */
struct web_query {
    uint32_t first_thread;
    uint32_t thread_count;
    /* From 1, or else 0: a frame, a zone, a process, one of a process's timelines, or a track. */
    uint64_t item;
    uint32_t measure; /* its column in the first process */
    /* The options, which are 0 or "" unless they are given. */
    uint64_t frame_set;
    uint64_t from, to; /* a stretch of a trace */
    uint64_t resolution;
    uint64_t last_item;
    const char *text;
};

enum web_result { WEB_WRITTEN, WEB_NO_SUCH_DOCUMENT, WEB_FAILED };

struct web_subject web_subject_of(const struct profile *profile, const struct baseline *baseline,
                                  const char *source);
/* A failure that leaves the subject's error as it is was for lack of memory. */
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
void web_write_changes(struct json *json, const struct web_subject *subject,
                       struct web_query query);
void web_write_search(struct json *json, const struct web_subject *subject, struct web_query query);
void web_write_slowest(struct json *json, const struct web_subject *subject,
                       struct web_query query);
/* This one is not JSON. Returns whether it succeeded. */
bool web_write_timeline(FILE *to, const struct web_subject *subject, struct web_query query);

/* The fields `zones` and `comparison` of the figures. */
void web_write_comparison(struct json *json, const struct web_subject *subject,
                          const struct comparison *comparison);
/* A field of the overview. */
void web_write_processes(struct json *json, const struct web_subject *subject);

/* These are for a sampled track. The first is as trace_visit, for one zone or NO_INDEX. */
bool web_visit_sampled(const struct web_subject *subject, const struct trace_track *track,
                       struct trace_window window, uint32_t zone, struct trace_visitor visitor);
uint32_t web_sampled_depth(const struct profile *profile, const struct profile_thread *thread,
                           const struct trace_item *item);
uint32_t web_sampled_depths(const struct profile *profile, const struct trace_track *track);

/* Whose frames a choice of threads shows. It must hold a thread. */
const struct profile_process *web_process_with_frames(const struct profile *profile,
                                                      struct web_query query);
/* The process's frames of that set. It may have none. */
const struct history *web_history(const struct profile_process *process, uint64_t frame_set);
bool web_start_playback(struct playback *playback, const struct profile *profile,
                        struct web_query query);

/* Only the whole run of all threads is. */
static inline bool web_is_compared(const struct web_subject *subject, struct web_query query)
{
    return subject->baseline && query.item == 0 && query.to == 0 &&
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

/* The page knows a set of frames by its name's index plus one, and LAPSE_FRAME's as 0. */
static inline uint32_t web_frame_set_id(const struct profile_frame_set *set)
{
    return set ? set->name + 1 : 0;
}

/* Frames count as their process's first thread's. */
static inline uint32_t web_thread_of_track(const struct profile *profile,
                                           const struct trace_track *track)
{
    return track->thread ? (uint32_t)(track->thread - profile->threads.at)
                         : track->process->first_thread;
}

static inline bool web_is_sampled(const struct trace_track *track)
{
    return track->kind == STREAM_CALLS && !process_is_recorded(track->process);
}

static inline bool web_chooses_track(const struct profile *profile, struct web_query query,
                                     const struct trace_track *track)
{
    return track->thread &&
           web_thread_of_track(profile, track) - query.first_thread < query.thread_count;
}

/* The page knows a zone by its index in the profile plus one, and the root as 0. */
static inline uint32_t web_zone_id(const struct summary *summary, uint32_t zone)
{
    return zone == 0 ? 0 : summary->zones.at[zone].id + 1;
}

#endif
