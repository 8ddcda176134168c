/* Reads the profile of the process that the library is in. */
#ifndef LAPSE_API_OWN_PROFILE_H
#define LAPSE_API_OWN_PROFILE_H

#include "profile/read.h"
#include "record/state/recorder.h"

#include <stdio.h>

/*
 * Starts the profile if need be, and brings the caller's open zones up to date. The event is to be
 * finished. It may be NULL: a thread that only reads or switches gets no record of its own.
 */
INTERNAL struct recorder *own_profile_start_event(const struct anchor *anchor,
                                                  uintptr_t stack_pointer);
/* The same, with nothing to finish. NULL if there is no profile. */
INTERNAL struct anchor *own_profile_settle(void);
INTERNAL struct reading own_profile_reading(const struct anchor *anchor);
/* Adds it to `profile`. Returns 0 or an errno value. */
INTERNAL int own_profile_read(struct profile *profile);
/* Prints the flat report. Returns 0 or an errno value. */
INTERNAL int own_profile_print(FILE *to);

#endif
