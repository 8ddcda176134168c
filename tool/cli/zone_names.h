/* Matches the name of a zone, as a user gave it, with the zones of a profile. */
#ifndef LAPSE_CLI_ZONE_NAMES_H
#define LAPSE_CLI_ZONE_NAMES_H

#include "cli/error.h"
#include "view/zone_labels.h"

/* From the strongest: a label comes before a name, which several zones may share, and a name before
 * a glob, as `operator*` is one too. "…" stands for whatever was left out to shorten a label. */
enum name_fit { FITS_LABEL, FITS_NAME, FITS_SHORTENED_LABEL, FITS_GLOB, NAME_FITS };

bool zone_fits(const struct zone_labels *labels, uint32_t zone, const char *typed,
               enum name_fit fit);
/* Returns a flag for each of the profile's zones, to be freed: those that fit best. */
bool *zones_choose(const struct profile *profile, const char *typed, struct error *error);
/* NULL if no name is close. */
const char *zone_name_closest_to(const struct profile *profile, const char *typed);

#endif
