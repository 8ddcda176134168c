/* Keeps a copy of the timeline of each thread's slowest calls of the zones in LAPSE_SLOW. */
#ifndef LAPSE_RECORD_TIMELINE_SLOW_CALLS_H
#define LAPSE_RECORD_TIMELINE_SLOW_CALLS_H

#include "record/timeline/ring.h"

/* `call` is the innermost zone, and the last in the timeline. */
INTERNAL void slow_calls_consider(struct recorder *recorder, const struct ring *timeline,
                                  struct span call);

#endif
