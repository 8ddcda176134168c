/* Names the zones that compiler hooks made, from the binaries that they are in. */
#ifndef LAPSE_SYMBOLS_NAMER_H
#define LAPSE_SYMBOLS_NAMER_H

#include "profile/profile.h"

/* For `struct reading`. A binary stays open once read, so a live view survives a rebuild. */
void namer_name_code(struct profile *profile, struct profile_zone *zone);

#endif
