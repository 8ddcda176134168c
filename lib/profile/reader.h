/* Checked access to one region's records, for the files that make up the reader. */
#ifndef LAPSE_PROFILE_READER_H
#define LAPSE_PROFILE_READER_H

#include "profile/read.h"
#include "region/control.h"

struct reader {
    struct profile *profile;
    const char *base;
    uint32_t size;
    uint64_t budget; /* bytes that may still be visited: records that loop or overlap use it up */
    enum read_result result;
    struct index_map known; /* zones and texts, by offset */
    void (*name_code)(struct profile *profile, struct profile_zone *zone);

    uint32_t sections_left; /* a list that loops uses these up */
    bool skips_frames;
    bool is_saved;
    bool is_running;
    struct control control;
    uint64_t recorded_now;
};

/* Keeps the first error. Always returns false. */
INTERNAL bool reader_fail(struct reader *reader, enum read_result result);
/* Returns NULL, and fails, unless the record lies in the region. */
INTERNAL const void *reader_peek(struct reader *reader, uint32_t offset, uint64_t size);
/* The same, and spends the budget. */
INTERNAL const void *reader_visit(struct reader *reader, uint32_t offset, uint64_t size);
/* These return an index into the profile, or NO_INDEX for offset 0 and after an error. */
INTERNAL uint32_t reader_text(struct reader *reader, uint32_t offset);
INTERNAL uint32_t reader_zone(struct reader *reader, uint32_t offset);

/* Adds the thread to the profile's last process. */
INTERNAL bool read_thread(struct reader *reader, const struct region_thread *record);
/* Adds the frames that `history` lacks, and returns how many the writer had no room for. */
INTERNAL uint64_t read_history(struct reader *reader, struct history *history);
INTERNAL void read_counters(struct reader *reader, struct profile_process *process);
INTERNAL void read_edges_and_costs(struct reader *reader, struct profile_process *process);

/* A field is read exactly once, as the writer may change it between a check and a use. */
#define READ_FIELD(record, field) load_acquire(&(record)->field)

#endif
