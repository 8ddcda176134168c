/* The region of a process that is being sampled. The process may write anything there. */
#ifndef LAPSE_ZONES_LIVE_REGION_H
#define LAPSE_ZONES_LIVE_REGION_H

#include "region/layout.h"

struct live_region {
    const char *base;
    size_t size;
};

static inline const struct region_header *live_region_header(struct live_region region)
{
    return (const struct region_header *)region.base;
}

static inline const struct region_live *live_region_control(struct live_region region)
{
    return REGION_AT(region_live, region.base, REGION_LIVE_OFFSET);
}

/* Returns NULL if no record of that size can lie there. */
static inline const void *live_region_at(struct live_region region, uint64_t offset, uint64_t size)
{
    return offset != 0 && offset % sizeof(uint32_t) == 0 && offset + size <= region.size
               ? region.base + offset
               : NULL;
}

/* The same for a record with 64-bit fields. */
#define LIVE_RECORD(type, region, offset)                                                          \
    ((const struct type *)live_region_at(region, (offset) & ~UINT64_C(7), sizeof(struct type)))

#endif
