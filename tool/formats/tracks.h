/* The tracks of calls that an export has, from a profile's timelines or from its trace. */
#ifndef LAPSE_FORMATS_TRACKS_H
#define LAPSE_FORMATS_TRACKS_H

#include "analysis/timeline.h"
#include "formats/export.h"
#include "trace/query.h"

/* It is one of the two. */
struct track {
    const struct timeline_track *kept;
    const struct trace_track *traced;
    const struct profile_thread *thread;
    uint64_t start;
    uint64_t end;
};

struct tracks {
    ARRAY_OF(struct track) list; /* the threads' own come first, then slow calls */
    timeline_tracks kept;
};

/* Leaves out each slow call that its thread's track holds whole, and fails if there is no
 * timeline. The tracks must be freed either way. */
bool tracks_build(struct tracks *tracks, const struct export_request *request, struct error *error);
void tracks_free(struct tracks *tracks);
/* Each call comes before those inside it. */
bool tracks_visit(const struct track *track, struct trace_visitor visitor, struct error *error);
/* Returns a string to free, or NULL if memory runs out. */
char *tracks_title(const struct track *track, const char *thread, const struct labels *labels);

static inline bool track_is_slow_call(const struct track *track)
{
    return track->kept && track->kept->is_slow_call;
}

#endif
