/*
 * Fibers. Each has a thread record, whose time stands still while it is suspended. When very many
 * are suspended, the later ones save their open zones instead, and share records as ended threads
 * do.
 */
#ifndef LAPSE_RECORD_PROCESS_FIBERS_H
#define LAPSE_RECORD_PROCESS_FIBERS_H

#include "record/state/recorder.h"

/* Its memory must be zeroed. */
INTERNAL void fibers_set_up(struct lapse_fiber *fiber, const char *name);
/* These three may call malloc. NULL is the thread's own stack. */
INTERNAL struct lapse_fiber *fibers_create(const char *name);
INTERNAL void fibers_switch(struct recorder *recorder, struct lapse_fiber *to);
INTERNAL void fibers_destroy(struct lapse_fiber *fiber);
/* For a thread that has ended, perhaps on a fiber. */
INTERNAL void fibers_forget_thread(struct recorder *recorder);

#endif
