/* Counts how long single calls took. A histogram gets its rows as they are needed. */
#ifndef LAPSE_RECORD_STACK_DURATIONS_H
#define LAPSE_RECORD_STACK_DURATIONS_H

#include "record/state/recorder.h"

INTERNAL void durations_count(struct recorder *recorder, struct region_tally *tally,
                              uint64_t ticks);
INTERNAL void durations_drop_pending(struct recorder *recorder);
INTERNAL void durations_clear(struct recorder *recorder, struct region_tally *tally);

#endif
