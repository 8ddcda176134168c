/* Works out each function's total so that recursion counts nothing twice, and the edges that add up
 * to it. */
#ifndef LAPSE_CALLGRIND_TOTALS_H
#define LAPSE_CALLGRIND_TOTALS_H

#include "callgrind/costs.h"

/* Completes the functions for the selected event. Totals that are only bounds are counted in
 * `warning`. Returns false without memory. */
bool totals_add_edges(struct costs *costs, struct profile_warning *warning);

#endif
