/*
 * A thread's call tree. A node is a path, which is the open zones in order of first entry, plus the
 * innermost zone. Entering an open zone changes only the innermost one, so any recursion needs a
 * bounded number of nodes, and a zone's total is the self time of the paths that hold it.
 */
#ifndef LAPSE_RECORD_STACK_STEPS_H
#define LAPSE_RECORD_STACK_STEPS_H

#include "record/names/names.h"
#include "record/state/recorder.h"

/* Makes a new thread record's table and first steps. */
INTERNAL bool steps_create_root(struct recorder *recorder);
/* The step that enters `zone` from the innermost zone. Without room, one under (overflow). */
INTERNAL uint32_t steps_resolve(struct recorder *recorder, struct name *zone);
/* For after an event that never finished: makes each zone count as neither open nor marked. */
INTERNAL void steps_forget_open_zones(struct recorder *recorder);
INTERNAL void steps_clear_figures(struct recorder *recorder);

#endif
