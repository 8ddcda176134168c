/* The bytes of a trace file: a header, and then records. docs/format.md explains them. */
#ifndef LAPSE_TRACE_FORMAT_H
#define LAPSE_TRACE_FORMAT_H

#include "region/checksum.h"

/* A lapse that knows no traces takes the last four bytes for a version, and asks for an upgrade. */
#define TRACE_MAGIC REGION_MAGIC "TRAC"

enum { TRACE_VERSION = 1, MOST_ENTRIES_IN_CHUNK = 1 << 14 };

struct trace_header {
    char magic[sizeof TRACE_MAGIC - 1];
    uint32_t version;
};

/* A reader skips the kinds that it does not know, and those of streams too. */
enum record_kind { RECORD_CHUNK = 1, RECORD_GAP, RECORD_SLOT, RECORD_END };

#define CHUNK_HAS_LABELS 1u

/* It never changes once it is written. A field that its kind does not use is 0. */
struct trace_record {
    uint64_t checksum; /* of the other fields */
    uint64_t process;
    uint32_t size; /* of what follows, up to the next record */
    uint8_t kind;
    /* Of a chunk or a gap. */
    uint8_t stream_kind;
    uint8_t flags;
    uint8_t grain_bits; /* its outline merges what is shorter than 2 to this power */
    uint32_t thread;
    uint32_t clears;
    uint64_t from, to;
    uint64_t count;
    /* Of a chunk. Its outline and its sums may be empty, and its entries follow them. */
    uint32_t depths;
    uint32_t outline_size;
    uint32_t sums_size;
    uint32_t reserved;
};

static inline uint64_t record_checksum(const struct trace_record *record)
{
    /* Not from 0, or zeros would pass for a record. */
    return checksum_add(1, &record->process, sizeof *record - sizeof record->checksum);
}

#endif
