/*
 * The folder in which sampled processes make their regions. Each file is mapped and then removed,
 * so its memory is free as soon as both the process and lapse are done with it.
 */
#ifndef LAPSE_ZONES_ZONE_FOLDER_H
#define LAPSE_ZONES_ZONE_FOLDER_H

#include "sample/zones/zoned_process.h"

#include <dirent.h>

struct found_region {
    uint32_t pid;
    uint64_t made_ns;
    struct zoned_process process;
    struct index_map steps; /* in the builder, by its thread and by a step's offset here */
};

/* Zero is a closed one. */
struct zone_folder {
    DIR *listing;
    /* The id that a region's writer has here, or 0. */
    uint32_t (*find_writer)(const struct region_header *header);
    uint64_t listed_ns;
    ARRAY_OF(struct found_region) regions;
};

/* The oldest region of that process, or NULL. Any that it had made by that time is known. */
struct found_region *zone_folder_find(struct zone_folder *folder, uint32_t pid, uint64_t time_ns);
/* Forgets the regions that the process had made by then. */
void zone_folder_forget(struct zone_folder *folder, uint32_t pid, uint64_t time_ns);
void zone_folder_close(struct zone_folder *folder);

#endif
