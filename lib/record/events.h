/* The general path of each event: it handles every case, where fast.h handles the usual one. */
#ifndef LAPSE_RECORD_EVENTS_H
#define LAPSE_RECORD_EVENTS_H

#include "lapse.h"
#include "record/recorder.h"

/* `stack_pointer` is that of the host's function. */
INTERNAL int event_scope_enter(lapse_site *site, uintptr_t scope, uintptr_t stack_pointer);
INTERNAL void event_scope_leave(uintptr_t scope, uintptr_t stack_pointer);
INTERNAL void event_begin(lapse_site *site, uintptr_t stack_pointer);
INTERNAL void event_begin_named(lapse_site *site, const char *text, size_t length,
                                uintptr_t stack_pointer);
/* The arguments are those of lapse_end_in, but `function` may be NULL. */
INTERNAL void event_end(const char *file, int line, const char *function, unsigned flags,
                        uintptr_t stack_pointer);
/* Ends the open block, if there is one, and enters `block` unless it is NULL. */
INTERNAL void event_switch_block(struct name *block, uintptr_t stack_pointer);
/* For a fast path that has read the clock and charged the time, with the recorder still busy. */
INTERNAL void event_finish_close(struct recorder *recorder);
INTERNAL void event_bytes(uint64_t bytes, uintptr_t stack_pointer);

#endif
