/* Turns two readings of a live process into the figures of the stretch between them. */
#ifndef LAPSE_PROFILE_SUBTRACT_H
#define LAPSE_PROFILE_SUBTRACT_H

#include "profile/profile.h"

/* Each has one process. If that was cleared in between, `later` stays as it is. */
INTERNAL void profile_subtract(struct profile *later, const struct profile *earlier);

#endif
