/* Gives a damaged file the right checksums, so that the damage reaches the reader behind them. */
#ifndef LAPSE_TESTS_RESEAL_H
#define LAPSE_TESTS_RESEAL_H

#include "region/checksum.h"

static inline void reseal(void *bytes, size_t size)
{
    struct region_header *region = bytes;
    while (size >= sizeof *region && region->version >= 3 && region->live == 0 &&
           region->size >= sizeof *region && region->size <= size && region->size % 8 == 0) {
        region_seal(region);
        size -= region->size;
        region = REGION_AT(region_header, region, region->size);
    }
}

#endif
