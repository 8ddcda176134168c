/* What holds for every track of a timeline, whatever state its writer left it in. */
#ifndef LAPSE_TESTS_TRACKS_H
#define LAPSE_TESTS_TRACKS_H

#include "analysis/timeline.h"

#include <stdlib.h>

/* Each call lies inside the one that holds it, and after its earlier siblings. */
static inline bool track_nests(const struct timeline_track *track, const struct profile *profile)
{
    uint32_t *path = calloc(track->calls.count + 1, sizeof *path);
    uint32_t path_length = 0;
    bool nests = path && track->calls.count > 0;
    for (uint32_t i = 0; nests && i < track->calls.count; i++) {
        const struct timeline_call *call = &track->calls.at[i];
        nests = call->start <= call->end && call->zone < profile->zones.count &&
                call->depth <= path_length;
        if (!nests)
            break;
        if (call->depth > 0) {
            const struct timeline_call *outer = &track->calls.at[path[call->depth - 1]];
            nests = outer->start <= call->start && call->end <= outer->end;
        }
        if (call->depth < path_length)
            nests = nests && track->calls.at[path[call->depth]].end <= call->start;
        path[call->depth] = i;
        path_length = call->depth + 1;
    }
    free(path);
    return nests;
}

#endif
