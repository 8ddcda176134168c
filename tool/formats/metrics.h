/* A profile in Prometheus's text format. The names in docs/live.md are kept for ever. */
#ifndef LAPSE_FORMATS_METRICS_H
#define LAPSE_FORMATS_METRICS_H

#include "profile/profile.h"

/* The value of each series that only rises, by a hash of its name, labels and start. */
struct high_marks {
    struct index_map by_series;
    ARRAY_OF(double) values;
};

/* What lasts from one scrape to the next. Set `most_series`, and leave the rest zero. */
struct metrics {
    uint32_t most_series;
    struct high_marks marks;
};

/* Returns false if memory runs out. */
bool metrics_write(FILE *to, struct metrics *metrics, const struct profile *profile,
                   uint32_t unread_files);
void metrics_free(struct metrics *metrics);

#endif
