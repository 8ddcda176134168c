/* A process's state in a trace: a saved region, and then what ties its streams to that. */
#ifndef LAPSE_TRACE_STATE_H
#define LAPSE_TRACE_STATE_H

#include "trace/compression.h"
#include "trace/entry.h"

struct stream_shift {
    struct stream_name stream;
    uint64_t ticks;
};

struct open_entry {
    uint32_t thread;
    struct entry entry;
};

struct state_notes {
    uint64_t clears;
    /* The file's size once it had all the entries up to this state; 0 if it never had. */
    uint64_t whole_size;
    ARRAY_OF(struct stream_shift) shifts;
    ARRAY_OF(struct open_entry) open; /* each thread's outermost first */
};

/* Adds one frame to `to`. Returns 0 or an errno value. */
int state_pack(const struct profile *profile, uint32_t process, const struct state_notes *notes,
               ZSTD_CCtx *compressor, byte_list *to);
/*
 * Adds the process in a frame's content to the profile, or nothing. `counters` gets the place of
 * each of its counters, by the number that entries have for it.
 */
enum read_result state_read(struct bytes content, const struct reading *reading,
                            struct profile *profile, struct state_notes *notes,
                            struct index_map *counters);
void state_notes_free(struct state_notes *notes);

#endif
