/* Hands each thread a recorder, notices when threads end, and uses their recorders again. */
#ifndef LAPSE_RECORD_PROCESS_RECORDERS_H
#define LAPSE_RECORD_PROCESS_RECORDERS_H

#include "record/state/recorder.h"

/* Returns the calling thread's recorder, which another copy of the library may have made. */
INTERNAL struct recorder *recorders_assign(struct anchor *anchor);
/* Has this copy told when the calling thread ends. */
INTERNAL void recorders_watch_thread(struct recorder *recorder);
INTERNAL void recorders_start_watching(struct anchor *anchor);
/* Before this copy's code goes away. */
INTERNAL void recorders_stop_watching(struct anchor *anchor);
/* For a bound recorder whose last event was left by a jump, and never finished. */
INTERNAL void recorders_recover(struct recorder *recorder);
/* Closes the zones of threads that ended unwatched. */
INTERNAL void recorders_sweep(struct anchor *anchor);
/* In a forked child: no recorder may take the hot path, and `caller` may be the only thread left.
 */
INTERNAL void recorders_after_fork(struct anchor *anchor, struct recorder *caller);

#endif
