/* The earlier profile that the web view compares with, which stays a profile of its own. */
#ifndef LAPSE_SOURCE_BASELINE_H
#define LAPSE_SOURCE_BASELINE_H

#include "cli/error.h"
#include "profile/profile.h"

/* Refuses one whose unit is not that of `after`. It must be freed either way. */
bool baseline_read(struct profile *before, const char *source, const char *event,
                   const struct profile *after, struct error *error);
/* For each zone before, the one after or NO_INDEX. To be freed; NULL if memory runs out. */
uint32_t *baseline_match(const struct profile *before, const struct profile *after);

#endif
