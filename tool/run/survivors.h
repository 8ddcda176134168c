/* Finds the processes that outlive a run's program, such as a daemon that it started. */
#ifndef LAPSE_RUN_SURVIVORS_H
#define LAPSE_RUN_SURVIVORS_H

#include "profile/containers.h"
#include "run/child.h"

struct survivor {
    uint32_t pid;
    char name[32];
};

typedef ARRAY_OF(struct survivor) survivor_list;

struct survivors {
    survivor_list found;
    survivor_list earlier; /* children that lapse had before the program started */
};

/* Before the program starts. From then on, a process that loses its parent is lapse's child. */
void survivors_adopt(struct survivors *survivors);
/* Collects those that have ended. The program itself is left for `child`. */
void survivors_reap(const struct survivors *survivors, struct child *child);
/* Once the program has ended. Those that are on their way out get a moment to go. Returns whether
 * it waited. */
bool survivors_find(struct survivors *survivors, struct child *child);
bool survivors_are_gone(const struct survivors *survivors);
bool survivor_has_lapse(const struct survivor *survivor);
void survivors_free(struct survivors *survivors);

#endif
