/* Sees when and how each of a run's processes ends, and notes it in their regions. */
#ifndef LAPSE_RUN_WATCH_H
#define LAPSE_RUN_WATCH_H

#include "profile/containers.h"
#include "run/child.h"
#include "run/ticker.h"

struct watched_profile {
    char *name;
    uint64_t start_wall_ns;
    struct region_moment closed; /* when a writer last let go of the file */
    uint32_t pid; /* as it is known here; 0 if it ended in a container before that was found */
    uint32_t clock;
    int process; /* a pidfd, until the status is known */
    int wait_status;
    bool has_status;
    bool has_ended;
};

struct watch {
    const struct run_folder *folder;
    struct ticker *ticker;
    int events; /* readable when a profile appears or is closed; -1 if the system has none to spare
                 */
    uint64_t descriptor_limit;
    ARRAY_OF(struct watched_profile) profiles;
    struct index_map by_name;
};

void watch_start(struct watch *watch, const struct run_folder *folder, struct ticker *ticker);
/* Once the program has started, which must not inherit the higher limit on descriptors. */
void watch_raise_limit(struct watch *watch);
void watch_handle_events(struct watch *watch);
/* Call it a few times a second. */
void watch_catch_up(struct watch *watch);
/* Opens the file of one whose writer has let go of it, for writing. Returns -1 on failure. */
int watch_open_ended(struct watch *watch, uint32_t profile);
/* Notes each end in its region, once the program itself has ended. */
void watch_note_ends(struct watch *watch, const struct child *child);
void watch_stop(struct watch *watch);

#endif
