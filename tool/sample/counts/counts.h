/* Reads the blocks in which a run's threads count their calls. */
#ifndef LAPSE_COUNTS_COUNTS_H
#define LAPSE_COUNTS_COUNTS_H

#include "sample/counts/tallies.h"
#include "sample/pools.h"

/* Zero is one that counts nothing. It must not move. */
struct counts {
    struct counted_code code;
    struct counted_zones zones;
    struct tasks *tasks;
    struct pools *pools;
    uint32_t column;
    bool has_ended_threads;  /* whose blocks have yet to be read */
    struct tallies settled;  /* of the blocks that are gone */
    struct tallies present;  /* of the others, between the two halves of a reading */
    ARRAY_OF(uint64_t) copy; /* of one block */
};

/* It adds the measure. */
void counts_start(struct counts *counts, struct count_server *server, struct modules *modules,
                  struct tasks *tasks, struct pools *pools);
/* Frees the blocks of the threads that have ended. Call it before those are forgotten. */
void counts_tend(struct counts *counts);
/* The first may add to the builder. The second charges a copy that was made after that. */
void counts_read(struct counts *counts);
void counts_charge(struct counts *counts, struct builder *copy);
void counts_free(struct counts *counts);

static inline bool counts_are_on(const struct counts *counts)
{
    return counts->code.server != NULL;
}

#endif
