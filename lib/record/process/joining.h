/* How a copy of the library finds the anchor that all copies in a process share. */
#ifndef LAPSE_RECORD_PROCESS_JOINING_H
#define LAPSE_RECORD_PROCESS_JOINING_H

#include "record/state/anchor.h"

/* Finds or makes the anchor. NULL only if there is no memory at all. */
INTERNAL struct anchor *anchor_get(void);
/* NULL if this copy has not needed it yet. */
INTERNAL struct anchor *anchor_if_joined(void);
/* Makes this the moment from which a profile that has yet to start counts elapsed time. */
INTERNAL void anchor_mark_start(struct anchor *anchor);
/* Changes the control, and makes sure that every thread notices at its next event. */
INTERNAL void anchor_control(struct anchor *anchor, enum control_change change);

#endif
