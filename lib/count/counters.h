/*
 * Gives each thread counters of its own, so that counting needs no atomic instruction.
 *
 * A stub goes from a thread-local variable to the thread's cell, and from there to its counters. If
 * the cell is empty, it calls counters_take. It is empty in a new thread, in a forked child, and
 * after a library has brought more counters than there was room for. So lapse need not be told of
 * threads or forks, however they are made.
 */
#ifndef LAPSE_COUNT_COUNTERS_H
#define LAPSE_COUNT_COUNTERS_H

#include "os/compiler.h"

/* From now on, each thread has at least so many. Only one thread may call this at a time. */
bool counters_make_room(uint64_t count);
/* From the thread pointer to the variable that points to the thread's cell. */
int32_t counters_thread_offset(void);
/* Fills the thread's cell. It may be called in the middle of anything, and cannot fail. */
void counters_take(void);
/* The same for stubs: see entries.S. */
void counters_take_entry(void);

#endif
