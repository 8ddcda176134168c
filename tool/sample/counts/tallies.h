/* Sums of counted calls, by thread and by function or edge, and how they go into a profile. */
#ifndef LAPSE_COUNTS_TALLIES_H
#define LAPSE_COUNTS_TALLIES_H

#include "sample/counts/counted_zones.h"

struct tally {
    uint64_t calls;
    uint32_t caller; /* a zone, or NO_INDEX for all calls of the callee */
    uint32_t callee;
};

struct thread_tallies {
    ARRAY_OF(struct tally) list;
    struct index_map by_ends;
};

/* Zero is an empty one. */
struct tallies {
    ARRAY_OF(struct thread_tallies) threads; /* as in the builder */
    ARRAY_OF(int64_t) unplaced;              /* by zone: its calls less those on its edges */
};

/* One counter of one thread that is not 0. */
struct count {
    uint32_t thread, family;
    const struct member *member;
    const uint64_t *counters; /* the member's; those before this one have been read too */
    uint32_t counter;
};

void tallies_add(struct tallies *tallies, struct counted_zones *zones, struct count count);
/* Gives a copy of the builder the sums of both, and says what is not known. */
void tallies_charge(const struct tallies *const parts[2], const struct counted_zones *zones,
                    struct builder *copy, uint32_t column);
void tallies_free(struct tallies *tallies);

#endif
