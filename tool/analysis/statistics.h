/* What repeated measurements say about a figure, and about the difference between two. */
#ifndef LAPSE_ANALYSIS_STATISTICS_H
#define LAPSE_ANALYSIS_STATISTICS_H

#include <stdint.h>

struct estimate {
    double value;
    double variance; /* of the value, not of the measurements */
    uint32_t freedom;
};

/* How many of the samples a trimmed mean is of: all but the highest and the lowest fifth. */
static inline uint32_t estimate_kept_count(uint32_t count)
{
    return count - 2 * (count / 5);
}

/* A trimmed mean, with Yuen's variance. It sorts the samples, of which there must be one. */
struct estimate estimate_typical(double *samples, uint32_t count);
/* after - before, with Welch's degrees of freedom, rounded down. */
struct estimate estimate_difference(struct estimate before, struct estimate after);
/* Student's t exceeds this, in either direction, with the chance `risk`. */
double student_limit(double risk, uint32_t freedom);

#endif
