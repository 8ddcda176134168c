/* The zone of each counted function and import, and whether a zone's calls are all counted. */
#ifndef LAPSE_COUNTS_COUNTED_ZONES_H
#define LAPSE_COUNTS_COUNTED_ZONES_H

#include "sample/code/counted_code.h"

/* A zone may be several functions, such as a compiler's copies of one. */
struct zone_facts {
    const struct module *module; /* NULL if it is in no binary */
    uint8_t uncounted;           /* an uncounted_reason of one of its functions, or 0 */
    bool is_planned;
    bool has_pointer_calls, has_unplaced_calls;
};

/* Zero, with its pointer set, is an empty one. */
struct counted_zones {
    struct counted_code *code;
    ARRAY_OF(struct zone_facts) facts; /* by zone */
    uint32_t points_seen;
    struct index_map partial_edges; /* by caller and callee: those of a COUNTER_IMPORT_IN_PART */
    /* Functions that were called but have no zone, and their binaries by path and build id. */
    struct index_map lost_functions, lost_binaries;
    uint32_t lost_count;
    struct index_map zones_by_address, exports_by_name, done_for_module;
};

/* These two return NO_INDEX if the binary cannot be read. */
uint32_t counted_zones_function(struct counted_zones *zones, const struct member *member,
                                uint32_t function);
/* `target` is what the import's slot held at the call. */
uint32_t counted_zones_import(struct counted_zones *zones, uint32_t family,
                              const struct member *from, const char *name, uint64_t target);
/* Whether the function is one that a compiler has split off another, such as f.part.0. */
bool counted_zones_is_part(struct counted_zones *zones, const struct member *member,
                           uint32_t function);
/* Learns of the zones that only samples have shown. Then every zone has its facts. */
void counted_zones_add_sampled(struct counted_zones *zones);
/* An uncounted_reason, or 0. */
uint32_t counted_zones_reason(const struct counted_zones *zones, uint32_t zone);
void counted_zones_free(struct counted_zones *zones);

#endif
