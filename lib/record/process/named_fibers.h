/* Fibers that a program knows only by their names. They last as long as the process. */
#ifndef LAPSE_RECORD_PROCESS_NAMED_FIBERS_H
#define LAPSE_RECORD_PROCESS_NAMED_FIBERS_H

#include "record/state/recorder.h"

/*
 * The name's address tells apart fibers that are called alike, and its text those that have used
 * one buffer. Returns NULL if there is no room for a new one.
 */
INTERNAL struct lapse_fiber *named_fiber_get(struct anchor *anchor, const char *name);

#endif
