/* Turns the paths that a thread was on, one after another, into the calls and waits of a trace. */
#ifndef LAPSE_TRACKS_SPANS_H
#define LAPSE_TRACKS_SPANS_H

#include "analysis/waiting.h"
#include "trace/writer.h"

/* Stands for a kind of wait while the thread is on a CPU. */
#define NOT_WAITING WAIT_KINDS

/* Set the first, and leave the rest zero. Times count from the start of the thread's process. */
struct spans {
    struct stream *stream;
    ARRAY_OF(struct entry) open; /* the outermost first */
    enum wait_kind kind;         /* of the innermost */
    uint64_t end;
};

/*
 * The thread was at this step until `end`. What it has in common with the last path goes on.
 * Returns false without memory.
 */
bool spans_extend(struct spans *spans, const struct profile_thread *thread, uint32_t step,
                  enum wait_kind kind, uint64_t end);
/* The innermost open call that is on this step's path too, or 0. */
uint32_t spans_common_step(const struct spans *spans, const struct profile_thread *thread,
                           uint32_t step);
/* Ends all that is open. Nothing is known of the time until `end`. */
void spans_break(struct spans *spans, uint64_t end);
/* Before the trace is saved. */
void spans_tell_open(struct spans *spans);

#endif
