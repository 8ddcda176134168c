/* Starts and ends a process's profile. */
#ifndef LAPSE_RECORD_PROCESS_START_H
#define LAPSE_RECORD_PROCESS_START_H

#include "record/state/recorder.h"

/* Makes the process's region, unless it has one. Returns false if there can be none. */
INTERNAL bool start_profile(struct recorder *recorder);
/* Notes in the region that the process is exiting, or that it records again after all. */
INTERNAL void mark_profile_ended(struct anchor *anchor, bool has_ended);

#endif
