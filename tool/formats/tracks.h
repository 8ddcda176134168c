/* The tracks that an exported timeline has. */
#ifndef LAPSE_FORMATS_TRACKS_H
#define LAPSE_FORMATS_TRACKS_H

#include "analysis/timeline.h"
#include "cli/error.h"
#include "formats/labels.h"

/* Leaves out each slow call that its thread's latest calls hold whole, and fails if there is no
 * timeline. The tracks must be freed either way. */
bool tracks_build(timeline_tracks *tracks, const struct profile *profile, struct error *error);
uint64_t tracks_end(const struct timeline_track *track);
/* Returns a string to free, or NULL if memory runs out. */
char *tracks_title(const struct timeline_track *track, const char *thread,
                   const struct labels *labels);

#endif
