/* The hash table in which a thread finds its steps; find_step is on the hot path. */
#ifndef LAPSE_RECORD_STACK_STEP_TABLE_H
#define LAPSE_RECORD_STACK_STEP_TABLE_H

#include "record/state/recorder.h"

/* Makes room for one more step. */
INTERNAL bool step_table_reserve(struct recorder *recorder, enum room room);
INTERNAL void step_table_add(struct recorder *recorder, uint32_t step);
/* Some step that enters the zone with this key, or NULL. */
INTERNAL const struct region_step *step_table_find_zone(const struct recorder *recorder,
                                                        uint32_t key);

#endif
