/* A report's table summed for each measure that adds up, for formats that hold several. */
#ifndef LAPSE_ANALYSIS_MEASURE_SUMS_H
#define LAPSE_ANALYSIS_MEASURE_SUMS_H

#include "view/report.h"

/* The shown measure comes first. A node has the same index in each summary, except that a measure
 * of which there is nothing has only the root. */
typedef ARRAY_OF(struct summary) measure_sums;

/* Calls that are not shown may be left out, and have only each node's self and the root's total.
 * Returns false if memory runs out. They must be freed either way. */
bool measure_sums_build(measure_sums *sums, const struct report_table *table, bool wants_calls);
void measure_sums_free(measure_sums *sums);

#endif
