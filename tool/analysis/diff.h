/* Compares the zones of two sides, each of one run or several, and tells changes from noise. */
#ifndef LAPSE_ANALYSIS_DIFF_H
#define LAPSE_ANALYSIS_DIFF_H

#include "analysis/diff_runs.h"
#include "analysis/zone_match.h"

enum compared_figure {
    COMPARED_SELF,
    COMPARED_TOTAL,
    COMPARED_CALLS,
    COMPARED_BANDWIDTH,
    COMPARED_FIGURES
};

enum certainty {
    CERTAINTY_NONE,     /* a side has a single run of a measure that varies */
    CERTAINTY_INTERVAL, /* both have repeated runs */
    CERTAINTY_EXACT     /* the same work always gives the same figures */
};

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_SAME,
    VERDICT_NOISE,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_NEW,
    VERDICT_VANISHED
};

struct change {
    double typical[SIDES]; /* NAN for calls or a bandwidth that are not known */
    double margin;         /* the true difference is within this of the measured one; or NAN */
};

struct diff_row {
    struct change changes[COMPARED_FIGURES];
    uint32_t zone; /* the profile's index */
    enum verdict verdict;
    enum count_kind count;
    bool is_on[SIDES];
    bool is_large; /* enough for the gate */
    bool fails_gate;
    enum compared_figure gated; /* the total, unless its own calls are past the limit */
};

/* Zero is an empty one. Read each run into `profile`, and call diff_add_run. */
struct diff {
    struct profile profile;
    struct zone_match match;
    diff_runs runs[SIDES];
    struct measure measure;
    bool is_noisy, is_sampled, lacks_calls; /* in any run */
    bool is_of_counts; /* the measure is calls, which some run knows only in part */

    /* The results of diff_compare. */
    enum certainty certainty;
    struct change whole;            /* all that is in zones */
    ARRAY_OF(struct diff_row) rows; /* the largest change first */
    struct zone_labels labels;
    double gate_percent; /* NAN for no gate */
    bool whole_fails_gate;
    /* Each run after is past the gate against each run before, yet they are too few for a verdict.
     */
    bool needs_more_runs;
    uint32_t failures;  /* zones, and the whole */
    uint32_t doubts;    /* those of them that grew past the gate, but within their noise */
    uint32_t uncounted; /* rows whose calls were to be compared, and could not be */
};

extern const char *const diff_figure_names[COMPARED_FIGURES], *const diff_verdict_names[];

#define DIFF_CONFIDENCE 0.95

/* These three return false if memory runs out. */
/* Keeps the figures of the profile's processes, and forgets the processes. */
bool diff_add_run(struct diff *diff, uint32_t side);
/* For a run in a profile of its own, whose zones have been joined by zone_match_join. The diff's
 * profile has a copy of those from `first_zone` on, which its match has been told of. */
bool diff_add_run_apart(struct diff *diff, uint32_t side, const struct profile *profile,
                        uint32_t first_zone);
bool diff_compare(struct diff *diff, double gate_percent);
void diff_free(struct diff *diff);

/* Then a zone's self figure is its calls, and its total has those inside it too. */
static inline bool diff_is_of_calls(const struct diff *diff)
{
    return strcmp(diff->measure.name, CALLS_NAME) == 0;
}

static inline double change_amount(const struct change *change)
{
    return change->typical[SIDE_AFTER] - change->typical[SIDE_BEFORE];
}

/* Of the figure before. It is not finite if that was 0. */
static inline double change_percent(const struct change *change, double amount)
{
    return 100 * amount / change->typical[SIDE_BEFORE];
}

#endif
