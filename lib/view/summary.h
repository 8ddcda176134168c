/* Adds threads up into one call tree, and from it the figures of each zone and edge. */
#ifndef LAPSE_VIEW_SUMMARY_H
#define LAPSE_VIEW_SUMMARY_H

#include "profile/measure.h"
#include "text/quantity.h"
#include "view/zone_labels.h"

#define NO_FIGURE UINT64_MAX

/* Self and total are of the measure that is shown. */
struct figures {
    uint64_t calls;
    uint64_t self;
    uint64_t total;
    uint64_t bytes;
    double heat; /* only a moving average has any */
    /* Only calls that are known in part have these two. */
    bool lacks_calls; /* they are unknown, and `calls` is 0 */
    bool has_run;     /* counting saw it, even if no figure tells of that */
};

/* Each is NO_FIGURE where it cannot be known. */
struct single_calls {
    uint64_t min, max, p50, p90, p99;
};

/* Zone 0 and node 0 are the root, which has no figures of its own. */
struct summary_zone {
    struct figures figures;
    struct single_calls single;
    uint64_t own; /* lapse's part of its raw self time, by an estimate */
    uint32_t id;  /* its index in the profile; NO_INDEX for the root */
    uint32_t max_depth;
    bool has_children;
    bool is_inlined; /* on some path, where its cost is of no call */
};

struct summary_edge {
    struct figures figures;
    uint32_t caller;
    uint32_t callee;
    bool is_on_no_path; /* it was counted, but samples missed it or a tail call hid it */
};

/* A child of a node is a zone entered there, or an outer zone entered again. */
struct summary_node {
    struct figures figures;
    uint32_t zone;
    uint32_t parent;
    uint32_t first_child; /* or 0 */
    uint32_t next_sibling;
    uint32_t edge;     /* by which the outermost open call of its zone came */
    bool is_outermost; /* its zone is not open further out */
};

struct summary {
    const struct profile *profile;
    const struct zone_labels *labels; /* lent by the report or viewer that shows it */
    uint64_t parts;    /* elapsed time and all figures count this many to the ns, or to the call */
    bool is_of_frames; /* which have no bytes and no single calls */
    bool has_calls;
    bool has_calls_in_part;
    bool has_bytes;
    bool is_out_of_memory;
    uint32_t thread_count;
    struct measure measure;
    uint64_t
        elapsed;    /* of the run or frame; for a measure that no clock tells, all there is of it */
    uint64_t whole; /* what shares are of */
    uint64_t own_cost; /* the time that lapse itself took, or NO_FIGURE */
    uint64_t left_out; /* the part of that which was measured, and is in no row */
    ARRAY_OF(struct summary_zone) zones;
    ARRAY_OF(struct summary_edge) edges;
    ARRAY_OF(struct summary_node) nodes;
    struct index_map zones_by_id, edges_by_ends, nodes_by_parent;
};

/* Sums `count` of the profile's threads, from `first`. Returns false if memory runs out;
 * it must be freed either way. */
INTERNAL bool summary_build(struct summary *summary, const struct profile *profile, uint32_t first,
                            uint32_t count);
/* The same for one of many parts: summary_find_elapsed takes a pass over the whole profile. */
INTERNAL bool summary_build_part(struct summary *summary, const struct profile *profile,
                                 uint32_t first, uint32_t count, uint64_t elapsed);
INTERNAL uint64_t summary_find_elapsed(const struct profile *profile);
/* The same for one of its processes, which may have begun later or ended sooner. */
INTERNAL uint64_t summary_find_elapsed_of(const struct profile *profile, uint32_t process);
INTERNAL void summary_free(struct summary *summary);
INTERNAL struct text summary_zone_name(const struct summary *summary, uint32_t zone);

struct summary_words {
    char text[128];
};

/* For a title: how much there is of the measure, with its name unless that is plain time. */
INTERNAL struct summary_words summary_amount(const struct summary *summary);

static inline bool summary_profile_has_calls(const struct profile *profile)
{
    return profile->processes.count == 0 ||
           measure_column(profile->processes.at, CALLS_NAME) != NO_INDEX;
}

/* Its first measure is then the clock that timed each call. */
static inline bool process_has_clock(const struct profile_process *process)
{
    return process->measures.count > 0 && (process->measures.at[0].known & KNOWN_ON_TRACKS);
}

/* Returns a string to free, or NULL. */
static inline char *summary_zone_label(const struct summary *summary, uint32_t zone)
{
    return zone_label(summary->labels, summary->zones.at[zone].id);
}

static inline double summary_value(const struct summary *summary, uint64_t figure)
{
    return (double)figure / (double)summary->parts;
}

static inline struct quantity summary_cost(const struct summary *summary, uint64_t figure)
{
    return quantity_cost(summary_value(summary, figure), summary->measure.unit);
}

static inline uint64_t summary_time_of_program(const struct summary *summary)
{
    return summary->elapsed - smaller_of(summary->left_out, summary->elapsed);
}

static inline struct quantity summary_share(const struct summary *summary, uint64_t figure)
{
    return quantity_share((double)figure, (double)summary->whole);
}

/* Depths and single calls go with the clock that timed the calls. */
static inline bool summary_has_calls_in_detail(const struct summary *summary)
{
    return !summary->is_of_frames && (summary->measure.known & KNOWN_ON_TRACKS);
}

/* Otherwise the tree is an estimate, and edges have no self figure. */
static inline bool summary_knows_paths(const struct summary *summary)
{
    return summary->measure.known & KNOWN_ON_PATHS;
}

static inline bool summary_knows_calls(const struct summary *summary, const struct figures *figures)
{
    return summary->has_calls && !figures->lacks_calls;
}

/* The shown measure is calls that no path has. */
static inline bool summary_shows_counts(const struct summary *summary)
{
    return summary->measure.known & KNOWN_IN_PART;
}

/* The stages of summary_build, for filling one tree again and again. */

/* Where a step's figures go. */
struct step_place {
    uint32_t node;
    uint32_t path; /* the node at which the last of its open zones was first entered */
    uint32_t edge; /* NO_INDEX if it has no calls to count */
};

INTERNAL bool summary_start(struct summary *summary, const struct profile *profile);
/* These three find or add one. If memory runs out, they note it and give the root or NO_INDEX. */
INTERNAL uint32_t summary_zone_for(struct summary *summary, uint32_t id);
INTERNAL uint32_t summary_edge_for(struct summary *summary, uint32_t caller, uint32_t callee);
INTERNAL uint32_t summary_child_for(struct summary *summary, uint32_t parent, uint32_t zone);
/* Adds what the tree lacks. Returns a place for each step, to be freed, or NULL without memory. */
INTERNAL struct step_place *summary_place_steps(struct summary *summary,
                                                const struct profile_thread *thread);
/* After placing steps. Returns false if memory has run out, now or before. */
INTERNAL bool summary_link(struct summary *summary);
INTERNAL void summary_zero(struct summary *summary);
/* After adding the steps' calls, self time and bytes. */
INTERNAL void summary_add_up(struct summary *summary);

static inline void summary_add(struct summary *summary, struct step_place place,
                               struct figures gain)
{
    struct figures *figures = &summary->nodes.at[place.node].figures;
    figures->calls += gain.calls;
    measure_combine(&summary->measure, &figures->self, gain.self);
    figures->bytes += gain.bytes;
    if (place.edge != NO_INDEX)
        summary->edges.at[place.edge].figures.calls += gain.calls;
}

#endif
