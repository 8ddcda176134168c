/* The events that open no zone: the end of a frame, and a counter's value. */
#ifndef LAPSE_RECORD_EVENTS_MARKS_H
#define LAPSE_RECORD_EVENTS_MARKS_H

#include "lapse.h"
#include "os/compiler.h"

INTERNAL void event_end_frame(uintptr_t stack_pointer);
INTERNAL void event_set_counter(lapse_site *site, double value, uintptr_t stack_pointer);

#endif
