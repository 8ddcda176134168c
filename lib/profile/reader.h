/* Checked access to one region's records, for the files that make up the reader. */
#ifndef LAPSE_PROFILE_READER_H
#define LAPSE_PROFILE_READER_H

#include "profile/reading.h"
#include "region/control.h"

struct timeline_copy {
    struct profile_timeline timeline; /* for a ring of marks, these are its spans */
    uint32_t kind;                    /* of its section */
    uint32_t next;                    /* of the same thread */
};

/* Notices a list that loops, by Brent's method. Zero is the start. */
struct list_walk {
    uint32_t marked;
    uint32_t length;
};

struct reader {
    struct profile *profile;
    const char *base;
    uint32_t size;
    uint64_t budget; /* bytes that may still be visited: records that overlap use it up */
    enum read_result result;
    struct index_map known; /* zones, texts and the roots of threads, by offset */
    struct reading reading;

    struct list_walk sections;
    uint32_t next_section;
    struct frame_decoder tables;
    uint32_t version;
    bool is_saved;
    bool is_running;
    struct control control;
    uint64_t recorded_now;
    ARRAY_OF(struct timeline_copy) timelines;
    struct index_map timelines_by_thread; /* the first of a list */
};

/* Steps are aligned, so this makes neighbours' keys consecutive. No two offsets share a key. */
static inline uint64_t key_of_step(uint32_t offset)
{
    return (uint64_t)(offset % FRAME_RECORD_ALIGNMENT) << 32 | offset / FRAME_RECORD_ALIGNMENT;
}

/* Keeps the first error. Always returns false. */
INTERNAL bool reader_fail(struct reader *reader, enum read_result result);
/* Fails unless there was enough, and returns whether there was. */
static inline bool reader_has_memory(struct reader *reader, bool had_enough)
{
    if (!had_enough)
        reader_fail(reader, READ_NO_MEMORY);
    return had_enough;
}
/* Returns NULL, and fails, unless the record lies in the region. */
INTERNAL const void *reader_peek(struct reader *reader, uint32_t offset, uint64_t size);
/* The same, and spends the budget. */
INTERNAL const void *reader_visit(struct reader *reader, uint32_t offset, uint64_t size);
/* Visits a list's next record, and fails if the list has been there before. */
INTERNAL const void *reader_follow(struct reader *reader, struct list_walk *walk, uint32_t offset,
                                   uint64_t size);
/* Fails if another thread has this root: threads that shared their steps would multiply them. */
INTERNAL bool reader_claim_root(struct reader *reader, uint32_t offset);
/* These return an index into the profile, or NO_INDEX for offset 0 and after an error. */
INTERNAL uint32_t reader_text(struct reader *reader, uint32_t offset);
INTERNAL uint32_t reader_zone(struct reader *reader, uint32_t offset);

/* These two go through the sections of one kind, and return NULL at the end. */
INTERNAL const void *reader_first_section(struct reader *reader, uint32_t kind, size_t size);
INTERNAL const void *reader_next_section(struct reader *reader, uint32_t kind, size_t size);
/* The numbers that fill a section, which may be NULL, after its first `skipped` bytes. */
INTERNAL struct frame_decoder
reader_numbers(struct reader *reader, const struct region_section *section, uint64_t skipped);

/* Copies a ring's records from number `first` on. Its writer may be overwriting them. */
INTERNAL void reader_copy_records(struct reader *reader, const uint32_t *blocks,
                                  uint32_t block_count, uint64_t first, struct region_span *records,
                                  uint64_t count);
/* Returns whether there was memory. */
INTERNAL bool timeline_add_span(struct profile_timeline *timeline, struct span span,
                                const struct region_label *label, uint32_t label_flags);
/* For a call on a timeline, which may have figures of nothing if it was open at a clear. */
INTERNAL void thread_mark_path_used(struct profile_thread *thread, uint32_t step);
/* Copies the timelines. Call it before the threads are read, so that they have every step in them.
 */
INTERNAL void read_timelines(struct reader *reader);
/* Gives the copies of the thread at `offset` its place, its steps' indexes, and times that are
 * `shift` later. */
INTERNAL void read_timelines_of_thread(struct reader *reader, uint32_t offset,
                                       const struct index_map *steps, uint64_t shift);
/* After the process's times have been read. */
INTERNAL void read_timeline_gaps(struct reader *reader, struct profile_process *process);
/* Drops the copies that no thread has taken. */
INTERNAL void read_timelines_finish(struct reader *reader);
/* Adds the thread to the profile's last process. */
INTERNAL bool read_thread(struct reader *reader, const struct region_thread *record);
/* Adds the frames that `history` lacks, and returns how many the writer had no room for. */
INTERNAL uint64_t read_history(struct reader *reader, struct history *history);
/* The same for those that have names. */
INTERNAL uint64_t read_frame_sets(struct reader *reader, struct profile_process *process);
INTERNAL void read_launch(struct reader *reader, struct profile_process *process);
INTERNAL void read_counters(struct reader *reader, struct profile_process *process);
/* Call it after the counters are read. */
INTERNAL void read_findings(struct reader *reader, struct profile_process *process);
/* Call it before the threads are read. */
INTERNAL void read_measures(struct reader *reader, struct profile_process *process);
/* For each thread in turn, of a process that the library did not record. */
INTERNAL void read_tables(struct reader *reader, struct profile_process *process,
                          struct profile_thread *thread);

/* A field is read exactly once, as the writer may change it between a check and a use. */
#define READ_FIELD(record, field) load_acquire(&(record)->field)

#endif
