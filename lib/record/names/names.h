/*
 * The process's zones, counters and source places, each once. They live in private memory, so that
 * a site's key stays right in a forked child, and are copied into a region when first needed there.
 */
#ifndef LAPSE_RECORD_NAMES_NAMES_H
#define LAPSE_RECORD_NAMES_NAMES_H

#include "lapse.h"
#include "record/state/anchor.h"

enum { NAME_OF_PLACE = ZONE_KINDS, NAME_OF_COUNTER };

struct name {
    /* Only blocks and places have room for these five. */
    uint64_t guest_address;
    uint64_t function;  /* a hash of the one that a begin's place is in */
    uintptr_t ended_in; /* 0, ENDED_ANYWHERE, or the __func__ that last ended that begin's zone */
    struct block_facts block;
    bool takes_any_name; /* the begin does */

    struct name *branches[4]; /* of a hash trie, which grows without a lock or a rehash */
    struct name *file;        /* a zone's source file or module, as a place with no line */
    uint32_t key; /* C++ shares a site between modules, so every version must find it here */
    uint32_t hash;
    region_u64 copy;  /* a region's generation, and below it the offset of the copy there */
    uint32_t line;    /* or the offset in the module */
    uint32_t average; /* of its echoed calls */
    uint16_t length;
    uint8_t kind; /* a zone_kind, or one of the two above */
    char text[];
};

#define ENDED_ANYWHERE ((uintptr_t)1)

/* Whether an end in `function` closes a zone that was begun at `place`, with no need to look on. */
static ALWAYS_INLINE bool is_ended_in(const struct name *place, uintptr_t function)
{
    if (!function || !place)
        return true;
    uintptr_t ended_in = load_relaxed(&place->ended_in);
    return LIKELY(ended_in == function) || ended_in == ENDED_ANYWHERE;
}

/* lapse_site_create needs no record of its own: it returns the zone's address, plus one. */
static inline lapse_site *site_of_created_zone(struct name *zone)
{
    return (lapse_site *)((uintptr_t)zone + 1);
}

/* NULL for a macro's site. */
static ALWAYS_INLINE struct name *created_zone_of_site(const lapse_site *site)
{
    return (uintptr_t)site & 1 ? ASSUMED_NONZERO((struct name *)((uintptr_t)site - 1)) : NULL;
}

INTERNAL bool names_init(struct anchor *anchor);
/* These return NULL if there is no room. */
INTERNAL struct name *names_module(struct anchor *anchor, const char *text, size_t length);
INTERNAL struct name *names_counter(struct anchor *anchor, const char *text);
INTERNAL struct name *names_counter_of_site(struct anchor *anchor, lapse_site *site);
INTERNAL struct name *names_place(struct anchor *anchor, const char *file, uint32_t line);
/* These return the (overflow) zone if there is no room. */
INTERNAL struct name *names_zone_of_site(struct anchor *anchor, lapse_site *site);
INTERNAL struct name *names_zone_at_run_time(struct anchor *anchor, const lapse_site *site,
                                             const char *text, size_t length);
INTERNAL struct name *names_created_zone(struct anchor *anchor, const char *text, size_t length);
INTERNAL struct name *names_zone_of_code(struct anchor *anchor, struct name *module,
                                         uint32_t offset, uint32_t key, const char *text);
INTERNAL struct name *names_zone_of_block(struct anchor *anchor, const char *text,
                                          uint64_t guest_address);
/* Tells which begins and ends stand in one function. 0 if `function` is NULL. */
INTERNAL uint64_t names_function_hash(const char *file, const char *function);
INTERNAL struct name *names_place_of_site(struct anchor *anchor, lapse_site *site);
/* Call it after changing a block's facts. */
INTERNAL void names_publish_block(struct anchor *anchor, struct name *block);
/* Returns the offset of a struct region_zone, or for a place of its file's text; 0 without room. */
INTERNAL uint32_t names_copy_to_region(struct anchor *anchor, struct region_chunk *chunk,
                                       struct name *name, enum room room);

#endif
