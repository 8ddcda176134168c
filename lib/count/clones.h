/* A thread that a bare clone starts would share its parent's counters, and lose calls. */
#ifndef LAPSE_COUNT_CLONES_H
#define LAPSE_COUNT_CLONES_H

#include <link.h>

/* From now on, such a thread makes the counts unknown. `first` is the start of the loader's list.
 */
void clones_watch(const struct link_map *first);
/* Returns the system call's number. The second is the way in from libc: see entries.S. */
long clones_note(long flags);
void clones_entry(void);

#endif
