#include "cli/zone_names.h"

#include "cli/suggest.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool is_shortened_from(const char *typed, const char *label)
{
    static const char gap[] = "…";
    const char *end = strstr(typed, gap);
    if (!end || strncmp(typed, label, (size_t)(end - typed)) != 0)
        return false;
    label += end - typed;
    for (typed = end + strlen(gap); (end = strstr(typed, gap)); typed = end + strlen(gap)) {
        label = memmem(label, strlen(label), typed, (size_t)(end - typed));
        if (!label)
            return false;
        label += end - typed;
    }
    return strlen(label) >= strlen(typed) &&
           strcmp(label + strlen(label) - strlen(typed), typed) == 0;
}

bool zone_fits(const struct zone_labels *labels, uint32_t zone, const char *typed,
               enum name_fit fit)
{
    const char *name = profile_zone_name(labels->profile, zone).bytes;
    const char *full_name = profile_zone_full_name(labels->profile, zone).bytes;
    if (fit == FITS_NAME)
        return strcmp(typed, name) == 0 || strcmp(typed, full_name) == 0;
    if (fit == FITS_GLOB)
        return fnmatch(typed, name, 0) == 0 || fnmatch(typed, full_name, 0) == 0;
    char *label = zone_label(labels, zone);
    bool fits =
        label && (fit == FITS_LABEL ? strcmp(typed, label) == 0 : is_shortened_from(typed, label));
    free(label);
    return fits;
}

bool *zones_choose(const struct profile *profile, const char *typed, struct error *error)
{
    struct zone_labels labels = {.profile = NULL};
    bool *chosen = calloc(profile->zones.count + 1, sizeof *chosen);
    bool has_memory = chosen && zone_labels_build(&labels, profile, NULL);
    bool found = false;
    for (enum name_fit fit = 0; has_memory && !found && fit < NAME_FITS; fit++)
        for (uint32_t i = 0; i < profile->zones.count; i++)
            found |= chosen[i] = zone_fits(&labels, i, typed, fit);
    zone_labels_free(&labels);
    if (found)
        return chosen;
    free(chosen);
    if (!has_memory) {
        fail_for_memory(error);
        return NULL;
    }
    const char *closest = zone_name_closest_to(profile, typed);
    fail(error, "the profile has no zone named '%s'.", typed);
    if (closest)
        advise(error, "Did you mean '%s'?", closest);
    else
        advise(error, "Without --zone, the report lists the zones.");
    return NULL;
}

const char *zone_name_closest_to(const struct profile *profile, const char *typed)
{
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < profile->zones.count; i++)
        suggestion_consider(&suggestion, profile_zone_name(profile, i).bytes);
    return suggestion.best;
}
