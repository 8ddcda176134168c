/* Hands each thread a recorder, notices when threads end, and uses their recorders again. */
#ifndef LAPSE_RECORD_ROSTER_H
#define LAPSE_RECORD_ROSTER_H

#include "record/recorder.h"

/* Returns the calling thread's recorder, which another copy of the library may have made. */
INTERNAL struct recorder *roster_enrol(struct anchor *anchor);
/* Has this copy told when the calling thread ends. */
INTERNAL void roster_watch_thread(struct recorder *recorder);
INTERNAL void roster_start_watching(struct anchor *anchor);
/* Before this copy's code goes away. */
INTERNAL void roster_stop_watching(struct anchor *anchor);
/* Closes the zones of threads that ended unwatched. */
INTERNAL void roster_sweep(struct anchor *anchor);
/* In a forked child: no recorder's pass holds, and `caller` may be the only thread left. */
INTERNAL void roster_after_fork(struct anchor *anchor, struct recorder *caller);

#endif
