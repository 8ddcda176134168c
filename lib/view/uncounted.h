/* Says how many functions' calls are unknown, and why. */
#ifndef LAPSE_VIEW_UNCOUNTED_H
#define LAPSE_VIEW_UNCOUNTED_H

#include "profile/profile.h"

struct uncounted_note {
    uint64_t count; /* of functions, or of processes that counted nothing; 0 if all is known */
    char text[1024];
};

INTERNAL struct uncounted_note uncounted_note_of(const struct profile *profile);

#endif
