/* Thread records: one for each thread, until so many have ended that new threads share theirs. */
#ifndef LAPSE_RECORD_PROCESS_THREADS_H
#define LAPSE_RECORD_PROCESS_THREADS_H

#include "record/state/recorder.h"

/* Binds the recorder to a record that no reader is told of. */
INTERNAL bool threads_create_unlisted(struct recorder *recorder);
/* Binds the calling thread's recorder to a record, and opens its saved zones there. */
INTERNAL bool threads_acquire(struct recorder *recorder);
/* Stops the open zones at the last event, and leaves the record to later threads. */
INTERNAL void threads_give_up(struct recorder *recorder);
INTERNAL void threads_copy_name(char to[REGION_THREAD_NAME_SIZE], const char *name);
/* Shows the recorder's name in its record, or moves to the pool of that name. */
INTERNAL void threads_publish_name(struct recorder *recorder);
/* Takes the name that the OS has for the calling thread, unless the program gave one. */
INTERNAL void threads_note_os_name(struct recorder *recorder);
/* The same, if it is time to look again. Without memory, the recorder may end up unbound. */
INTERNAL void threads_follow_os_name(struct recorder *recorder);
/* Whether the next event must look: the thread is new, and shares a record that it may leave. */
INTERNAL bool threads_awaits_name(const struct recorder *recorder);

#endif
