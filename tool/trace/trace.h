/*
 * The tracks of the trace files among a SOURCE. Only their index is in memory: the questions in
 * trace/query.h read the chunks that they need. One thread uses a trace at a time.
 *
 *     struct trace trace = {0};
 *     source_read(path, (struct source_options){.trace = &trace}, &profile, error);
 *
 * It has no tracks if the SOURCE has no trace. It points into the profile, which must outlive it.
 * Times are those of analysis/timeline.h: in the report's unit, from the first process's start.
 */
#ifndef LAPSE_TRACE_TRACE_H
#define LAPSE_TRACE_TRACE_H

#include "cli/error.h"
#include "trace/entry.h"

/* A stretch whose entries were lost. */
struct trace_gap {
    uint64_t start;
    uint64_t end;
    uint64_t count; /* 0 if that is not known */
};

struct trace_track {
    enum stream_kind kind;
    const struct profile_process *process;
    const struct profile_thread *thread;       /* NULL for frames */
    const struct profile_frame_set *frame_set; /* for frames that have a name */
    uint64_t start;
    uint64_t end;
    uint64_t count;  /* of its entries */
    uint32_t depths; /* one more than its deepest entry's */
    ARRAY_OF(struct trace_gap) gaps;
    /* The rest is the reader's own. */
    const struct stored_stream *stored;
    const struct stored_process *stored_process;
    uint64_t first_start;
    uint64_t last_ticks; /* entries that end later are newer than the profile, and left out */
    uint32_t open_count; /* of its thread's open zones, those that are not among its entries */
};

/* Zero is an empty one. */
struct trace {
    /* By process. Each thread has its calls, messages and counters, and frames come last. */
    ARRAY_OF(struct trace_track) tracks;
    uint64_t start;
    uint64_t end;
    ARRAY_OF(struct trace_file *) files;
};

/* Makes the tracks, once the profile has been read from the files. */
bool trace_attach(struct trace *trace, const struct profile *profile, struct error *error);
/* Forgets the tracks, and keeps the files. */
void trace_detach(struct trace *trace);
void trace_free(struct trace *trace);

#endif
