/*
 * Puts records into a trace file. They go at its end, but a process's states take turns in two
 * slots. So the file does not grow with them, and one is whole whenever lapse is killed.
 */
#ifndef LAPSE_TRACE_APPENDER_H
#define LAPSE_TRACE_APPENDER_H

#include "trace/compression.h"
#include "trace/format.h"

struct appender {
    char *path;
    int descriptor; /* -1 until the first record */
    uint64_t size;  /* of the whole records */
    int cause;      /* the errno value of the first failure */
};

/* Zero has none yet. */
struct slots {
    struct slot {
        uint64_t offset;
        uint64_t room;
    } newer, older;
    uint64_t serial;
};

/* Keeps the first. */
void appender_fail(struct appender *file, int cause);
/* After a failure it does nothing, so that no stream has a hole that nothing tells of. */
void appender_add(struct appender *file, struct trace_record record, struct bytes content);
/* This goes on after a failure, as a slot needs no more of the disk. `spare` is room to grow. */
void appender_put_state(struct appender *file, struct slots *slots, uint64_t process,
                        struct bytes state, size_t spare);
void appender_empty(struct appender *file);
void appender_close(struct appender *file);

#endif
