/* Works out each function's total so that recursion counts nothing twice, and the edges that add up
 * to it. */
#ifndef LAPSE_CALLGRIND_TOTALS_H
#define LAPSE_CALLGRIND_TOTALS_H

#include "callgrind/ledger.h"

/* Completes the ledger's functions, and warns of totals that are only bounds. Returns false without
 * memory. */
bool totals_add_edges(struct ledger *ledger, struct profile_process *process);

#endif
