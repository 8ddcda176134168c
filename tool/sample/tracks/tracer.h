/* --trace for a sampled program: a track for each of the builder's threads. */
#ifndef LAPSE_TRACKS_TRACER_H
#define LAPSE_TRACKS_TRACER_H

#include "sample/pools.h"
#include "sample/sample.h"
#include "sample/tracks/track.h"

/* Set the first two, and leave the rest zero. Without a writer, nothing here does anything. */
struct tracer {
    struct trace_writer *writer;
    struct pools *pools;
    ARRAY_OF(struct track) by_row; /* one that has no builder has not begun */
};

/* The path is that of the sample's stack. */
void tracer_add_sample(struct tracer *tracer, struct built_path path, const struct sample *sample);
/* The path ends in the wait's row. */
void tracer_add_wait(struct tracer *tracer, struct built_path path, enum wait_kind kind,
                     uint64_t ns, uint64_t end_ns);
void tracer_lay_out(struct tracer *tracer, uint32_t row, struct track_limits limits);
/* The row's thread has left it, at `limits.until_ns`. */
void tracer_end(struct tracer *tracer, uint32_t row, struct track_limits limits);
/* Before the trace is saved. */
void tracer_tell_open(struct tracer *tracer);
void tracer_free(struct tracer *tracer);

#endif
