/* Follows what the processes of a run allocate, from their log. */
#ifndef LAPSE_MEMORY_ALLOCATIONS_H
#define LAPSE_MEMORY_ALLOCATIONS_H

#include "sample/memory/callers.h"
#include "sample/pools.h"
#include "sample/zones/open_zones.h"

/* What is known of the thread that has one of the log's accounts. */
struct account_owner {
    struct account_facts {
        uint32_t pid, tid, image;
    } facts;           /* zero if nobody is known to have it */
    uint32_t row;      /* in the builder; NO_INDEX until the tracker knows the thread */
    uint32_t heap;     /* which is its process's */
    uint64_t start_ns; /* of the thread, whose id may be given out again */
    struct block last_freed;
};

struct process_heap {
    struct heap heap;
    uint32_t pid, image; /* the id is 0 once it has ended */
    uint32_t built;      /* the process in the builder, or NO_INDEX if it shares one */
    uint32_t accounts;
};

/* Zero is one that follows nothing. It must not move. */
struct allocations {
    struct ring ring;
    struct sites sites;
    struct callers callers;
    struct tasks *tasks;
    struct pools *pools;
    struct open_zones *zones;
    ARRAY_OF(struct account_owner) owners; /* by account */
    ARRAY_OF(uint32_t) open_accounts;
    ARRAY_OF(struct process_heap) heaps;
    struct index_map heaps_by_pid;
    row_sums_list ended_sums;
    ARRAY_OF(uint64_t) samples; /* by process in the builder */
    uint32_t unseen_pid;        /* of the last process to say that it has a malloc of its own */
};

static inline bool allocations_are_on(const struct allocations *allocations)
{
    return allocations->ring.log != NULL;
}

/*
 * Reads the entries that were made by then, when the tracker must know all that happened before and
 * no later change of any process's code. UINT64_MAX waits for no entry that is unfinished.
 */
void allocations_read(struct allocations *allocations, uint64_t until_ns);
/* Closes the accounts of the threads that the tracker has forgotten. */
void allocations_tend(struct allocations *allocations);
/* For a copy of the builder. */
void allocations_charge(const struct allocations *allocations, struct builder *copy);
void allocations_free(struct allocations *allocations);

#endif
