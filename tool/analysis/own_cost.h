/* lapse's own cost in a profile: taking it out, and the functions that are mostly that. */
#ifndef LAPSE_ANALYSIS_OWN_COST_H
#define LAPSE_ANALYSIS_OWN_COST_H

#include "cli/error.h"
#include "view/summary.h"

#define OWN_COST_ZONE_NAME "(lapse)"

/* The row of a command's options that asks for own_cost_take_out. */
#define CORRECTED_OPTION                                                                           \
    {                                                                                              \
        "corrected", 0, NULL, "take lapse's own cost out of self and total times, into (lapse)"    \
    }

/* Gives it a zone of its own. The estimated part comes out of the zones' sums, but not out of
 * single calls, frames or timelines. */
bool own_cost_take_out(struct profile *profile, struct error *error);

enum { COSTLY_HOOKS_MAX = 5 };

/* The summary's zones whose hooks cost more than their bodies, and matter; the costliest first. */
struct costly_hooks {
    uint32_t zones[COSTLY_HOOKS_MAX];
    uint32_t count;
};

struct costly_hooks own_cost_find_costly_hooks(const struct summary *summary);

#endif
