#include "cli/zone_names.h"

#include "cli/suggest.h"

#include <fnmatch.h>
#include <string.h>

bool zone_has_name(const struct profile *profile, uint32_t zone, const char *name)
{
    return strcmp(profile_zone_name(profile, zone).bytes, name) == 0 ||
           strcmp(profile_zone_full_name(profile, zone).bytes, name) == 0;
}

bool zone_fits_glob(const struct profile *profile, uint32_t zone, const char *glob)
{
    return fnmatch(glob, profile_zone_name(profile, zone).bytes, 0) == 0 ||
           fnmatch(glob, profile_zone_full_name(profile, zone).bytes, 0) == 0;
}

const char *zone_name_closest_to(const struct profile *profile, const char *typed)
{
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < profile->zones.count; i++)
        suggestion_consider(&suggestion, profile_zone_name(profile, i).bytes);
    return suggestion.best;
}
