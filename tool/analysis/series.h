/* Chooses what of a profile becomes time series, under a cap, and gives each its own labels. */
#ifndef LAPSE_ANALYSIS_SERIES_H
#define LAPSE_ANALYSIS_SERIES_H

#include "view/summary.h"

enum {
    SERIES_BUCKETS = 15,
    SERIES_OF_A_SCRAPE = 3,
    SERIES_OF_A_PROCESS = 3,
};

extern const uint64_t series_bucket_limits_ns[SERIES_BUCKETS];

/* A zone or a counter. Those whose labels would be the same are one. */
struct series_item {
    char *labels; /* as Prometheus writes them, after the process's */
    struct figures figures;
    double value;                             /* of a counter */
    uint64_t calls_up_to[SERIES_BUCKETS + 1]; /* the last has no limit */
    double finished_ns;
    bool has_histogram;
};

typedef ARRAY_OF(struct series_item) series_items;

struct series_process {
    const struct profile_process *process;
    const struct measure *measure; /* a folder's processes need not have the same */
    char *labels;
    series_items zones; /* the most self time first */
    series_items counters;
};

struct series_choice {
    ARRAY_OF(struct series_process) processes;
    uint64_t left_out; /* series, by the cap */
};

/* Returns false if memory runs out. It must be freed either way. */
bool series_choose(struct series_choice *choice, const struct profile *profile,
                   uint32_t most_series);
void series_free(struct series_choice *choice);

#endif
