/*
 * Begins a sampled call path with the zones that its thread had open. The functions follow below
 * them, so they keep their own callers, and what is right below a zone makes up its self time.
 */
#ifndef LAPSE_ZONES_OPEN_ZONES_H
#define LAPSE_ZONES_OPEN_ZONES_H

#include "import/builder.h"
#include "sample/tasks.h"
#include "sample/zones/zone_folder.h"

#define UNKNOWN_ZONES_ROW "(unknown zones)"

/* Set the first two, and leave the rest zero. Without a folder, it finds no zones. */
struct open_zones {
    struct builder *builder;
    struct tasks *tasks;
    struct zone_folder folder;
    struct region_moment oldest, older, latest; /* of the counter */
    ARRAY_OF(uint32_t) chain;
};

/* Before the program starts. Returns false and sets errno if the folder cannot be read. */
bool open_zones_start(struct open_zones *zones, const char *folder,
                      uint32_t (*find_writer)(const struct region_header *header));

/*
 * These two return the path in a `row` of the builder. The moment must be of the last few
 * milliseconds. Its ticks are the counter's, or 0 if that was not read.
 */
struct built_path open_zones_at(struct open_zones *zones, struct tracked_thread *thread,
                                uint32_t row, struct region_moment moment);
struct built_path open_zones_now(struct open_zones *zones, struct tracked_thread *thread,
                                 uint32_t row);

/* A process has called exec. */
void open_zones_forget(struct open_zones *zones, uint32_t pid, uint64_t time_ns);
/* Lets go of the regions of processes that the tracker has forgotten. */
void open_zones_tend(struct open_zones *zones, uint64_t heard_up_to_ns);
void open_zones_free(struct open_zones *zones);

#endif
