/* Makes a run's allocation log, and reads the entries of its ring in order. */
#ifndef LAPSE_MEMORY_RING_H
#define LAPSE_MEMORY_RING_H

#include "cli/error.h"
#include "count/memory/log.h"

/* Zero is a closed one. */
struct ring {
    struct allocation_log *log;
    int file;
    uint64_t position;      /* of the next entry */
    uint64_t written;       /* as last seen */
    uint64_t stuck_from_ns; /* since when that entry has been unfinished, or 0 */
    uint64_t looked_ns;     /* whether the writer that it is stuck behind still lives */
    uint64_t lost;
};

/* The program may write over it at any time. */
struct ring_entry {
    const struct log_entry *at; /* or NULL */
    uint64_t words;
    enum entry_kind kind;
};

bool ring_open(struct ring *ring, bool takes_all, struct error *error);
/* The next entry, if it was made by that time. It is valid until the next call. */
struct ring_entry ring_next(struct ring *ring, uint64_t until_ns);
void ring_close(struct ring *ring);

static inline size_t ring_accounts_used(const struct ring *ring)
{
    return smaller_of(load_relaxed(&ring->log->accounts_taken), ACCOUNTS);
}

#endif
