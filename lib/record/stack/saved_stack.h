/* Copies the open zones to private memory, to open them again in another record or region. */
#ifndef LAPSE_RECORD_STACK_SAVED_STACK_H
#define LAPSE_RECORD_STACK_SAVED_STACK_H

#include "record/state/recorder.h"

INTERNAL bool stack_save(struct recorder *recorder, bool may_use_malloc);
INTERNAL void stack_reopen(struct recorder *recorder, uint64_t now, bool restarts);
INTERNAL void stack_discard_saved(struct stack_owner *owner);

#endif
