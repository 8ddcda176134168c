/* Finds the thread that holds a mutex. glibc keeps its id in the mutex, so nothing is wrapped. */
#ifndef LAPSE_WAITS_HOLDERS_H
#define LAPSE_WAITS_HOLDERS_H

#include "sample/tasks.h"

enum { BETWEEN_HOLDERS = 0 };

/* Its owner as the process numbers it, or BETWEEN_HOLDERS. Returns false if it is no mutex. */
bool holders_read_owner(const struct process_memory *memory, uint64_t mutex, uint32_t *owner);
/* The live thread that has this id in the waiter's eyes, or NULL. */
struct tracked_thread *holders_find_thread(struct tasks *tasks, struct tracked_thread *waiter,
                                           uint32_t inner_tid);

#endif
