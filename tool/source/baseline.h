/* The earlier profile that the web view compares with, which stays a profile of its own. */
#ifndef LAPSE_SOURCE_BASELINE_H
#define LAPSE_SOURCE_BASELINE_H

#include "analysis/typical.h"
#include "analysis/zone_match.h"
#include "source/doubts.h"

/* Zero is an empty one. */
struct baseline {
    struct profile before;
    run_starts runs[SIDES];
    struct doubts doubts;
};

/*
 * Reads both sides as `lapse diff` does, the later into `after`. Without a source for that, `after`
 * is a running process that has been read already. Both must be freed either way.
 */
bool baseline_read_sides(struct baseline *baseline, const char *const sources[SIDES],
                         const char *event, struct profile *after, struct error *error);
void baseline_free(struct baseline *baseline);
/*
 * Gives `both`, which is empty, the zones after and then those that have vanished. Returns the
 * index there of each zone before, or NULL if memory runs out. Both must be freed.
 */
uint32_t *baseline_match(const struct profile *before, const struct profile *after,
                         struct profile *both);

#endif
