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

/* Moves it from the zones' sums to a zone of its own. Single calls, frames and timelines stay. */
bool own_cost_take_out(struct profile *profile, struct error *error);

enum { COSTLY_HOOKS_MAX = 5 };

/* The summary's zones whose hooks cost more than their bodies, and matter; the costliest first. */
struct costly_hooks {
    uint32_t zones[COSTLY_HOOKS_MAX];
    uint32_t count;
};

/* Returns false if memory runs out. */
bool own_cost_find_costly_hooks(struct costly_hooks *costly, const struct summary *summary);

#endif
