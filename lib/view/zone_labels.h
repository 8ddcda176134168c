/* The one name that every table, picture and export shows for a zone, and no other zone has. */
#ifndef LAPSE_VIEW_ZONE_LABELS_H
#define LAPSE_VIEW_ZONE_LABELS_H

#include "profile/profile.h"

struct zone_distinction {
    uint32_t number; /* from 1, among zones of one name and place, such as a template's; or 0 */
    bool shares_name;
    bool shows_folder; /* its file's name and its line are those of a namesake elsewhere */
};

/* Zero is empty. */
struct zone_labels {
    const struct profile *profile;
    ARRAY_OF(struct zone_distinction) zones; /* by the profile's index */
    uint32_t usual_module;                   /* that goes without saying, or NO_INDEX */
};

/* Replaces what `labels` held. `counts` has a flag for each zone that must be told from the others,
 * or is NULL for all. Returns false if memory runs out; it must be freed either way. */
INTERNAL bool zone_labels_build(struct zone_labels *labels, const struct profile *profile,
                                const bool *counts);
INTERNAL void zone_labels_free(struct zone_labels *labels);

/* "step", or where that is not enough "step (a.c:3)", and then "step (a.c:3) #2". It is UTF-8
 * without controls. NO_INDEX is the root. Returns a string to free, or NULL. */
INTERNAL char *zone_label(const struct zone_labels *labels, uint32_t zone);
/* Writes "  [libc.so.6]" if the profile has several binaries and this is not the program. */
INTERNAL void zone_label_binary(char *text, size_t size, const struct zone_labels *labels,
                                uint32_t zone);

#endif
