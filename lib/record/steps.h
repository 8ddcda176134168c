/*
 * A thread's call tree. A node is a path, which is the open zones in order of first entry, plus the
 * innermost zone. Entering an open zone changes only the innermost one, so any recursion needs a
 * bounded number of nodes, and a zone's total is the self time of the paths that hold it.
 */
#ifndef LAPSE_RECORD_STEPS_H
#define LAPSE_RECORD_STEPS_H

#include "record/names.h"
#include "record/recorder.h"

/* Makes a new thread record's table and first steps. Returns the root, or 0. */
INTERNAL uint32_t steps_create_root(struct recorder *recorder);
/* The step that enters `zone` from the innermost zone. Without room, one under (overflow). */
INTERNAL uint32_t steps_resolve(struct recorder *recorder, struct name *zone);
INTERNAL void steps_refresh_table(struct recorder *recorder);
INTERNAL void steps_forget_marks(struct recorder *recorder);
INTERNAL void steps_clear_figures(struct recorder *recorder);

static ALWAYS_INLINE uint64_t step_identity(uint32_t node, uint32_t key)
{
    return (uint64_t)node << 32 | key;
}

enum { STEP_KEY_FACTOR = 0x61c88647, STEP_KEY_SHIFT = 12 };

/* The node comes from the lookup before this one, so only the key waits for a multiplication. */
static ALWAYS_INLINE uint32_t step_hash(uint32_t node, uint32_t key)
{
    return ((uint32_t)((uint64_t)key * STEP_KEY_FACTOR >> STEP_KEY_SHIFT) + node) /
           REGION_ALIGNMENT;
}

/* Offset 0 is the header, whose magic number is no step's identity. */
static ALWAYS_INLINE uint32_t steps_find_in(const struct recorder *recorder, const char *base,
                                            uint32_t node, uint32_t key)
{
    uint64_t identity = step_identity(node, key);
    uint32_t offset = recorder->table[step_hash(node, key) & recorder->table_mask];
    while (UNLIKELY(REGION_AT(region_step, base, offset)->identity != identity)) {
        if (offset == 0)
            return 0;
        offset = REGION_AT(region_step, base, offset)->chain;
    }
    if (offset == 0)
        __builtin_unreachable();
    return offset;
}

static inline uint32_t steps_find(const struct recorder *recorder, uint32_t node, uint32_t key)
{
    return steps_find_in(recorder, recorder->base, node, key);
}

#endif
