/*
 * The start and the finish of every event on the general path. That path handles all that the hot
 * path leaves: first calls, changes of control, misuse, and the slower clocks.
 */
#ifndef LAPSE_RECORD_EVENTS_EVENT_H
#define LAPSE_RECORD_EVENTS_EVENT_H

#include "record/warnings.h"

/* Finds or makes the thread's recorder, and does not start the profile. May return NULL. */
INTERNAL struct recorder *event_recorder(void);
/*
 * Marks the recorder busy and makes it ready, starting the profile if need be. Returns NULL if the
 * event must be dropped. That is counted if it opens a zone, which `origin` then names.
 */
INTERNAL struct recorder *event_start(uintptr_t stack_pointer, const struct zone_origin *origin);
INTERNAL void event_finish(struct recorder *recorder);

#endif
