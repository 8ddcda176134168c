/* What a run with --memory allocated, and where. */
#ifndef LAPSE_ANALYSIS_MEMORY_H
#define LAPSE_ANALYSIS_MEMORY_H

#include "analysis/call_sites.h"

#define MEMORY_TRACK_NAME "bytes in use"

/* In the order of their columns. The first two are counted exactly. */
enum { MEMORY_ALLOCATED, MEMORY_ALLOCATIONS, MEMORY_PEAK, MEMORY_LEAKED, MEMORY_MEASURES };
enum { MEMORY_SUMS = MEMORY_ALLOCATIONS + 1 };

extern const char *const memory_names[MEMORY_MEASURES];

/* Zero is an empty one. */
struct memory_use {
    uint64_t whole[MEMORY_MEASURES];
    struct site_sums sites; /* their kinds are the measures */
};

bool memory_is_measured(const struct profile *profile);
/* Returns false if memory runs out. The list of sites must be freed either way. */
bool memory_use_find(struct memory_use *use, const struct profile *profile);

#endif
