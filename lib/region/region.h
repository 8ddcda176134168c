/* Creates a process's region and hands out its room. */
#ifndef LAPSE_REGION_REGION_H
#define LAPSE_REGION_REGION_H

#include "os/os.h"
#include "region/layout.h"

enum { REGION_ALIGNMENT = 64, REGION_CHUNK_SIZE = 4096, REGION_MIN_SIZE = 64 * 1024 };

/* How much of the cap may be in use after an allocation, in sixteenths. */
enum room {
    ROOM_FOR_LUXURIES = 8, /* what can be pooled or forgotten instead */
    ROOM_FOR_NAMES = 12,   /* names made at run time, which may never end */
    ROOM_FOR_PATHS = 14,
    ROOM_FOR_ZONES = 15,     /* what keeps calls and self time exact */
    ROOM_FOR_ESSENTIALS = 16 /* threads, their stacks and warnings */
};

struct region {
    struct os_shared shared;
    uint32_t capacity;
    uint32_t private_bytes;  /* the names' private copies count toward the cap too */
    uint32_t first_unbacked; /* touching a page past it may raise SIGBUS */
    bool out_of_pages;
    char path[OS_PATH_MAX]; /* empty unless it is a file */
    char draft_path[OS_PATH_MAX];
};

/* A thread's own piece of the region, so that threads share no cache line. */
struct region_chunk {
    uint32_t next;
    uint32_t end;
};

/*
 * Maps a zeroed region, over the parent's in a forked child. It is a file in `folder` unless that
 * is empty. Where it must settle for less, it says so in one line.
 */
INTERNAL bool region_create(struct region *region, const char *folder, uint32_t capacity);
/* Lets readers find the region, once its header is filled. */
INTERNAL void region_publish(struct region *region);

struct region_copy {
    char *memory; /* NULL if there is none */
    size_t size;
};

/* Of the part in use. Only the calling thread's records are sure to be whole. */
INTERNAL struct region_copy region_copy_privately(const struct region *region);
INTERNAL void region_discard_copy(struct region_copy *copy);
/* Moves the copy to the region's address, where nobody else sees it. */
INTERNAL void region_replace_with_copy(struct region *region, struct region_copy *copy);

INTERNAL bool region_has_room(const struct region *region, uint64_t size, enum room room);
/* Returns the offset of zeroed memory that begins a cache line, or 0. */
INTERNAL uint32_t region_allocate(struct region *region, uint64_t size, enum room room);
/* The same, but aligned only to 8 bytes unless `size` is a number of whole lines. */
INTERNAL uint32_t region_allocate_from(struct region *region, struct region_chunk *chunk,
                                       uint64_t size, enum room room);
/* Whether an allocation of this size would begin a new chunk. */
INTERNAL bool region_needs_chunk(const struct region_chunk *chunk, uint64_t size);
/* Replaces the chunk with REGION_CHUNK_SIZE zeroed bytes at `start`. */
INTERNAL void region_give_chunk(struct region_chunk *chunk, uint32_t start);
/* Lists a record that begins with a struct region_section. */
INTERNAL void region_add_section(struct region *region, uint32_t offset, enum section_kind kind,
                                 uint32_t size);
INTERNAL void region_write_text(struct region_text *text, const char *bytes, size_t length);

static inline struct region_header *region_header(const struct region *region)
{
    return REGION_AT(region_header, region->shared.memory, 0);
}

static inline struct region_live *region_live(const struct region *region)
{
    return REGION_AT(region_live, region->shared.memory, REGION_LIVE_OFFSET);
}

#endif
