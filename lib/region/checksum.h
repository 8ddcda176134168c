/* The checksum of a saved region. A change within any one word always changes it. */
#ifndef LAPSE_REGION_CHECKSUM_H
#define LAPSE_REGION_CHECKSUM_H

#include "region/layout.h"

#include <string.h>

static inline uint64_t checksum_add(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof sum <= size; at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum = ((sum << 29 | sum >> 35) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return sum;
}

/* It leaves out `regions_after`, so that regions can be moved from file to file. */
static inline uint64_t region_checksum(const struct region_header *region, size_t size)
{
    struct region_header header = *region;
    header.checksum = 0;
    header.regions_after = 0;
    return checksum_add(checksum_add(0, &header, sizeof header), region + 1, size - sizeof header);
}

static inline void region_seal(struct region_header *region)
{
    region->checksum = region_checksum(region, region->size);
}

#endif
