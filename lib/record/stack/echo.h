/* Prints zones as they end: those that LAPSE_ECHO matches, and those ended by LAPSE_END_PRINT. */
#ifndef LAPSE_RECORD_STACK_ECHO_H
#define LAPSE_RECORD_STACK_ECHO_H

#include "record/names/names.h"
#include "record/state/recorder.h"

INTERNAL bool echo_matches(const struct anchor *anchor, const struct name *zone);
/* The zone has just been closed, and `depth` others are open. No zone is charged for the printing.
 */
INTERNAL void echo_zone(struct recorder *recorder, struct name *zone, uint64_t ticks, size_t depth);

#endif
