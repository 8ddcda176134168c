/* A report's table summed for each measure that adds up, for formats that hold several. */
#ifndef LAPSE_ANALYSIS_MEASURE_SUMS_H
#define LAPSE_ANALYSIS_MEASURE_SUMS_H

#include "view/report.h"

/* The shown measure comes first. A node has the same index in each summary. */
typedef ARRAY_OF(struct summary) measure_sums;

/* Returns false if memory runs out. They must be freed either way. */
bool measure_sums_build(measure_sums *sums, const struct report_table *table);
void measure_sums_free(measure_sums *sums);

#endif
