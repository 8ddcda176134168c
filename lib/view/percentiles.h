/* Turns the threads' histograms into each zone's min, max and percentiles. */
#ifndef LAPSE_VIEW_PERCENTILES_H
#define LAPSE_VIEW_PERCENTILES_H

#include "view/summary.h"

/* Returns false if memory runs out. */
INTERNAL bool percentiles_fill(struct summary *summary, uint32_t first_thread,
                               uint32_t thread_count);

#endif
