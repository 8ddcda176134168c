/* The figures of a typical run among repeated ones, as `lapse diff` finds them, for call paths. */
#ifndef LAPSE_ANALYSIS_TYPICAL_H
#define LAPSE_ANALYSIS_TYPICAL_H

#include "view/summary.h"

struct run_start {
    uint32_t process;
    char *path;
};

/* The runs that lie one after another in a profile. */
typedef ARRAY_OF(struct run_start) run_starts;

/*
 * Turns a summary of all threads, in which the runs are added up, into a typical run's. The root's
 * total is the typical time in zones. Returns false if memory runs out.
 */
bool typical_replace_sums(struct summary *summary, const run_starts *runs);

#endif
