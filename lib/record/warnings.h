/* Counts misuse and losses in the region, for reports to explain. */
#ifndef LAPSE_RECORD_WARNINGS_H
#define LAPSE_RECORD_WARNINGS_H

#include "record/names/modules.h"
#include "record/state/recorder.h"

/* What names a zone that is about to open: its site, or a function's offset in a module. */
struct zone_origin {
    struct lapse_site *site;
    const struct module *module;
    uint32_t offset;
};

/* `zone` and `place` may be NULL. */
INTERNAL void warn_for_thread(struct recorder *recorder, enum warning_code code, struct name *zone,
                              struct name *place);
/* For when the thread's own record cannot be written. */
INTERNAL void warn_for_process(struct anchor *anchor, enum warning_code code);
/* Counts a zone that is dropped because the recorder is busy. */
INTERNAL void warn_of_reentrant_zone(struct recorder *recorder, const struct zone_origin *origin);
/* Names the innermost open zone, for want of a better place. */
INTERNAL void warn_in_open_zone(struct recorder *recorder, enum warning_code code);
/* Counts a frame or a counter's value that found the recorder busy. */
INTERNAL void warn_of_dropped_event(enum warning_code code);
/* Puts a message that could not be printed into the profile. */
INTERNAL void warn_of_withheld_message(struct recorder *recorder);
INTERNAL void warnings_clear(struct recorder *recorder);

#endif
