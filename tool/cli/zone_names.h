/* Matches the name of a zone, as a user gave it, with the zones of a profile. */
#ifndef LAPSE_CLI_ZONE_NAMES_H
#define LAPSE_CLI_ZONE_NAMES_H

#include "profile/profile.h"

/* Both look at the zone's short name and at its full one. */
bool zone_has_name(const struct profile *profile, uint32_t zone, const char *name);
bool zone_fits_glob(const struct profile *profile, uint32_t zone, const char *glob);
/* NULL if no name is close. */
const char *zone_name_closest_to(const struct profile *profile, const char *typed);

#endif
