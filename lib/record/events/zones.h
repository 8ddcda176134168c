/* The general path for hand-placed zones and for blocks of generated code. */
#ifndef LAPSE_RECORD_EVENTS_ZONES_H
#define LAPSE_RECORD_EVENTS_ZONES_H

#include "lapse.h"
#include "record/names/names.h"
#include "text/safe_text.h"

/* `stack_pointer` is that of the host's function, and `name` is NULL for the site's own. */
INTERNAL int event_scope_enter(lapse_site *site, const struct text *name, uintptr_t scope,
                               uintptr_t stack_pointer);
INTERNAL void event_scope_leave(uintptr_t scope, uintptr_t stack_pointer);
/* For a macro whose zone the hot path has found to be the innermost, but could not close. */
INTERNAL void event_close_innermost(uintptr_t stack_pointer);
INTERNAL void event_begin(lapse_site *site, const struct text *name, uintptr_t stack_pointer);
/* The arguments are those of lapse_end_in, but `function` may be NULL. */
INTERNAL void event_end(const char *file, int line, const char *function, unsigned flags,
                        uintptr_t stack_pointer);
/* Ends the open block, if there is one, and enters `block` unless it is NULL. */
INTERNAL void event_switch_block(struct name *block, uintptr_t stack_pointer);
/* Starts an event that adds to the innermost zone, and returns that. With NULL, none has started.
 */
INTERNAL struct region_open_zone *event_start_in_zone(uintptr_t stack_pointer, bool needs_label);

#endif
