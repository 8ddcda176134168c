/* Counts misuse and losses in the region, for reports to explain. */
#ifndef LAPSE_RECORD_WARNINGS_H
#define LAPSE_RECORD_WARNINGS_H

#include "record/names.h"
#include "record/recorder.h"

/* `zone` and `place` may be NULL. */
INTERNAL void warn_for_thread(struct recorder *recorder, enum warning_code code, struct name *zone,
                              struct name *place);
/* For when the thread's own record cannot be written. */
INTERNAL void warn_for_process(struct anchor *anchor, enum warning_code code);
INTERNAL void warnings_clear(struct recorder *recorder);

#endif
