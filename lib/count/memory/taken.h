/* Which blocks are in the sample, so that the command hears of those alone when they are freed. */
#ifndef LAPSE_MEMORY_TAKEN_H
#define LAPSE_MEMORY_TAKEN_H

#include "os/compiler.h"

enum { TAKEN_BUCKETS = 1 << 15 };

/* How many each bucket holds. It is small enough to stay in the cache. */
extern uint8_t taken_counts[TAKEN_BUCKETS];

static inline size_t taken_bucket(uintptr_t key)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % TAKEN_BUCKETS;
}

static inline bool taken_may_hold(uintptr_t key)
{
    return load_relaxed(&taken_counts[taken_bucket(key)]) != 0;
}

void taken_add(uintptr_t key);
/* Returns whether it may have been there. */
bool taken_remove(uintptr_t key);

#endif
