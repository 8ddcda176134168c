/*
 * The process's zones, counters and source places, each once. They live in private memory, so that
 * a site's key stays right in a forked child, and are copied into a region when first needed there.
 */
#ifndef LAPSE_RECORD_NAMES_H
#define LAPSE_RECORD_NAMES_H

#include "lapse.h"
#include "record/anchor.h"

enum { NAME_OF_PLACE = ZONE_KINDS, NAME_OF_COUNTER };

struct name {
    struct name *branches[4]; /* of a hash trie, which grows without a lock or a rehash */
    uint64_t hash;
    region_u64 copy;    /* a region's generation, and below it the offset of the copy there */
    region_u64 average; /* of its echoed calls */
    struct name *file;  /* a zone's source file or module, as a place with no line */
    lapse_site *site;   /* from lapse_site_create */
    uint32_t kind;      /* a zone_kind, or one of the two above */
    uint32_t line;      /* or the offset in the module */
    uint32_t key;
    uint32_t length;
    uint64_t guest_address; /* these two are of a block */
    struct block_facts block;
    uint64_t function; /* these three are of a begin's place; see ends.h */
    uintptr_t ended_in;
    bool takes_any_name;
    char text[];
};

INTERNAL bool names_init(struct anchor *anchor);
/* These return NULL if there is no room. */
INTERNAL struct name *names_module(struct anchor *anchor, const char *text, size_t length);
INTERNAL struct name *names_counter_of_site(struct anchor *anchor, lapse_site *site);
INTERNAL struct name *names_place(struct anchor *anchor, const char *file, uint32_t line);
/* These return the (overflow) zone if there is no room. */
INTERNAL struct name *names_zone_of_site(struct anchor *anchor, lapse_site *site);
INTERNAL struct name *names_zone_at_run_time(struct anchor *anchor, const lapse_site *site,
                                             const char *text, size_t length);
INTERNAL struct name *names_zone_of_code(struct anchor *anchor, struct name *module,
                                         uint32_t offset, uint32_t key, const char *text);
INTERNAL struct name *names_zone_of_block(struct anchor *anchor, const char *text,
                                          uint64_t guest_address);
/* Tells which begins and ends stand in one function. 0 if `function` is NULL. */
INTERNAL uint64_t names_function_hash(const char *file, const char *function);
INTERNAL struct name *names_place_of_site(struct anchor *anchor, lapse_site *site);
INTERNAL lapse_site *names_create_site(struct anchor *anchor, const char *text, size_t length);
/* Call it after changing a block's facts. */
INTERNAL void names_publish_block(struct anchor *anchor, struct name *block);
/* Returns the offset of a struct region_zone, or for a place of its file's text; 0 without room. */
INTERNAL uint32_t names_copy_to_region(struct anchor *anchor, struct region_chunk *chunk,
                                       struct name *name, enum room room);

#endif
