/* Writes single events of the Trace Event Format, and gives out the ids of their tracks. */
#ifndef LAPSE_FORMATS_CHROME_EVENTS_H
#define LAPSE_FORMATS_CHROME_EVENTS_H

#include "formats/export.h"
#include "formats/json.h"

/* Viewers tell processes and threads apart by id alone, which an exec or a fiber keeps. */
struct id_pool {
    struct index_map taken;
    uint32_t spares_used;
};

struct chrome {
    struct json json;
    struct error *error;
    bool has_failed; /* and `error` says why */
    const struct profile *profile;
    const struct trace *trace;
    uint64_t first_start;
    const struct labels *labels;
    struct id_pool pids, tids;
    struct index_map tids_by_thread;
    uint32_t pid, tid; /* of the events being written */
    uint32_t tracks_written, traced_written;
    ARRAY_OF(struct written_counter) counters; /* of the process being written */
};

/* 0 asks for a spare one. */
uint32_t chrome_take_id(struct id_pool *pool, uint32_t wanted);
double chrome_us(uint64_t ns);
/* It leaves the event and its arguments open. `duration_us` is NULL for an event without one. */
void chrome_open_event(struct chrome *chrome, const char *phase, const char *category,
                       const char *name, uint64_t start, const double *duration_us);
void chrome_close_event(struct chrome *chrome);
/* Takes the name over. */
void chrome_write_name(struct chrome *chrome, const char *kind, char *name);
double chrome_duration(uint64_t start, uint64_t end, double parent_end_us);
void chrome_open_slice(struct chrome *chrome, const char *category, const char *name,
                       uint64_t start, uint64_t end);
/* Returns a string to free, or NULL. */
char *chrome_name_of_thread(const struct chrome *chrome, const struct profile_thread *thread);
/* Goes on in a new track, and takes the title over. `thread` is the one that owns it, or NULL. */
void chrome_begin_track(struct chrome *chrome, const struct profile_thread *thread, char *title);
void chrome_go_to_thread(struct chrome *chrome, const struct profile_thread *thread);

#endif
