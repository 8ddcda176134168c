/* Finds the site of a new block, and teaches its process how to walk that stack by itself. */
#ifndef LAPSE_MEMORY_CALLERS_H
#define LAPSE_MEMORY_CALLERS_H

#include "sample/memory/ring.h"
#include "sample/memory/sites.h"
#include "sample/paths.h"
#include "sample/tasks.h"

struct callers {
    struct paths *paths;
    struct unwinder *unwinder;
    struct sites *sites;
    struct allocation_log *log;
    struct recent_site *recent;
};

/* Who made an entry. */
struct allocating_thread {
    const struct tracked_process *process; /* or NULL if it is not known */
    uint32_t tid, image;
    struct built_path zones; /* that were open, in its row of the builder */
};

/* Returns NO_INDEX without memory, or for an entry that makes no sense. */
uint32_t callers_find_site(struct callers *callers, struct ring_entry entry,
                           struct allocating_thread thread);

#endif
