/* The events that open no zone: the end of a frame, a counter's value, and a message. */
#ifndef LAPSE_RECORD_EVENTS_MARKS_H
#define LAPSE_RECORD_EVENTS_MARKS_H

#include "lapse.h"
#include "record/frames/frames.h"
#include "text/safe_text.h"

/* `name` is NULL for LAPSE_FRAME. */
INTERNAL void event_end_frame(const char *name, enum stretch stretch, uintptr_t stack_pointer);
/* Without a site, `name` names it. */
INTERNAL void event_set_counter(lapse_site *site, const char *name, double value,
                                uintptr_t stack_pointer);
INTERNAL void event_add_message(struct text text, uintptr_t stack_pointer);

#endif
