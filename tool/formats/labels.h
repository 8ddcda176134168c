/* Names for exports. Other tools join whatever has one name, so no two zones get the same. */
#ifndef LAPSE_FORMATS_LABELS_H
#define LAPSE_FORMATS_LABELS_H

#include "view/report.h"

struct labels {
    ARRAY_OF(char *) of_zones; /* the root's, and then by the profile's index */
};

/* Prints a label in the way that a format needs. It is UTF-8 without controls, and not empty. */
typedef void label_printer(FILE *to, const char *label);

/* A label is the name that the summary's tables show, through `print` unless that is NULL. Returns
 * false if memory runs out. The labels must be freed either way. */
bool labels_build(struct labels *labels, const struct summary *summary, label_printer *print);
void labels_free(struct labels *labels);

/* NO_INDEX is the root. */
static inline const char *labels_get(const struct labels *labels, uint32_t zone)
{
    return labels->of_zones.at[zone == NO_INDEX ? 0 : zone + 1];
}

/* A clock that counts something other than time is named after its unit. */
static inline const char *label_of_measure(const struct measure *measure)
{
    return (measure->known & KNOWN_ON_TRACKS) && measure->unit[0] ? measure->unit : measure->name;
}

/* These return a string to free, or NULL if memory runs out. */
char *label_of_text(struct text text, label_printer *print);
char *label_of_thread(const struct profile *profile, const struct profile_thread *thread);
char *label_of_report(const struct report *report);

#endif
