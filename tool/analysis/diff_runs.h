/* The runs of a comparison, and which of their calls can be compared if they know only a part. */
#ifndef LAPSE_ANALYSIS_DIFF_RUNS_H
#define LAPSE_ANALYSIS_DIFF_RUNS_H

#include "analysis/zone_match.h"
#include "view/summary.h"

#define DIFF_LARGE_SHARE 0.01

/* How far a function's calls can be compared, where they are known in part. */
enum count_kind {
    COUNT_WHOLE,
    COUNT_ON_EDGES, /* only those that come from counted functions, as with malloc */
    COUNT_UNKNOWN,
    COUNT_LOST /* it is unknown, though one run shows that it is large enough for the gate */
};

struct diff_run {
    ARRAY_OF(struct figures) zones; /* by the profile's index */
    uint64_t in_zones;
    double per_sample; /* how much of the measure a sample stands for; 0 if it was not sampled */
    /* Only for calls that are known in part. */
    uint64_t counted_calls;
    struct index_map counted_binaries; /* by name: whether any of its functions has a count */
    bool may_hide_any_call;            /* some of its programs were not counted at all */
};

typedef ARRAY_OF(struct diff_run) diff_runs;

/* After the summary's figures have been copied to the run. Returns false if memory runs out. */
bool diff_run_note_counts(struct diff_run *run, const struct summary *summary);
/*
 * After the zones have been paired: marks the zone's calls as unknown in the runs that could have
 * missed them. If calls are compared, its self and total become what all runs know alike.
 */
enum count_kind diff_runs_settle_calls(const diff_runs sides[SIDES], const struct profile *profile,
                                       uint32_t zone, bool compares_calls);

static inline bool diff_run_has_seen(const struct figures *figures)
{
    return figures->lacks_calls || figures->calls > 0 || figures->total > 0;
}

static inline bool count_is_comparable(enum count_kind kind)
{
    return kind == COUNT_WHOLE || kind == COUNT_ON_EDGES;
}

#endif
