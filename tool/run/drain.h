/* Moves what a process has put into its rings to the streams of a trace. It trusts nothing there.
 */
#ifndef LAPSE_RUN_DRAIN_H
#define LAPSE_RUN_DRAIN_H

#include "profile/reader.h"
#include "source/mapped.h"
#include "trace/writer.h"

/* Set the first two, and leave the rest zero. */
struct drain {
    struct mapped region;
    struct trace_writer *writer;

    struct reader reader;
    uint32_t newest_section, newest_thread; /* of those that it knows */
    struct index_map threads_by_offset;     /* their places in the process */
    uint32_t thread_count;
    ARRAY_OF(struct drained_ring) rings;
    struct history frames; /* it holds none between two drains */
};

void drain_rings(struct drain *drain, bool has_ended);
/*
 * For a process that has ended and been drained: leaves its rings only their last few messages and
 * values, and gives their memory back. `descriptor` is of its file, and open for writing.
 */
void drain_release_rings(struct drain *drain, int descriptor);
/* Also closes the region. */
void drain_free(struct drain *drain);

#endif
