/* Adds threads up into one call tree, and from it the figures of each zone and edge, in ns. */
#ifndef LAPSE_VIEW_SUMMARY_H
#define LAPSE_VIEW_SUMMARY_H

#include "profile/profile.h"

#define NO_FIGURE UINT64_MAX

struct figures {
    uint64_t calls;
    uint64_t self;
    uint64_t total;
    uint64_t bytes;
};

/* Each is NO_FIGURE where it cannot be known. */
struct single_calls {
    uint64_t min, max, p50, p90, p99;
};

/* Zone 0 and node 0 are the root, which has no figures of its own. */
struct summary_zone {
    struct figures figures;
    struct single_calls single;
    uint32_t id; /* its index in the profile; NO_INDEX for the root */
    uint32_t max_depth;
    bool shares_name;
};

struct summary_edge {
    struct figures figures;
    uint32_t caller;
    uint32_t callee;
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
    uint64_t elapsed;
    uint64_t own_cost; /* an estimate of the time that lapse itself took, or NO_FIGURE */
    ARRAY_OF(struct summary_zone) zones;
    ARRAY_OF(struct summary_edge) edges;
    ARRAY_OF(struct summary_node) nodes;
    struct index_map zones_by_id, edges_by_ends, nodes_by_parent;
};

/* Sums `count` of the profile's threads, from `first`. Returns false if memory runs out. */
INTERNAL bool summary_build(struct summary *summary, const struct profile *profile, uint32_t first,
                            uint32_t count);
INTERNAL void summary_free(struct summary *summary);
INTERNAL struct text summary_zone_name(const struct summary *summary, uint32_t zone);

#endif
