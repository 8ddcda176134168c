/* The earlier profile that the web view compares with, which stays a profile of its own. */
#ifndef LAPSE_SOURCE_BASELINE_H
#define LAPSE_SOURCE_BASELINE_H

#include "analysis/typical.h"
#include "source/doubts.h"

/* Zero is an empty one. */
struct baseline {
    struct profile before;
    const char *sources[SIDES];
    run_starts runs[SIDES]; /* none for a running process */
    struct doubts doubts;   /* from reading the files */
};

/* What `lapse diff` finds. The diff's profile has the zones after, and then those before. */
struct comparison {
    struct diff diff;
    struct doubts doubts;
    uint32_t first_zone_before;
};

/*
 * Reads both sides as `lapse diff` does, the later into `after`. If that has a process already, it
 * is a running one, whose later readings need zone_match_join. Both must be freed either way.
 */
bool baseline_read_sides(struct baseline *baseline, const char *const sources[SIDES],
                         const char *event, struct profile *after, struct error *error);
void baseline_free(struct baseline *baseline);

/* In the measure that `after` shows. Returns false without memory. It must be freed either way. */
bool comparison_build(struct comparison *comparison, const struct baseline *baseline,
                      const struct profile *after);
void comparison_free(struct comparison *comparison);

/* The diff's index for a zone of the earlier profile. A zone after keeps its own. */
static inline uint32_t comparison_zone_before(const struct comparison *comparison, uint32_t zone)
{
    return zone_match_find(&comparison->diff.match, comparison->first_zone_before + zone);
}

#endif
