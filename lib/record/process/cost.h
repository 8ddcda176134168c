/* Measures what a zone costs on this machine, so that reports can say how much is lapse's own. */
#ifndef LAPSE_RECORD_PROCESS_COST_H
#define LAPSE_RECORD_PROCESS_COST_H

#include "record/state/anchor.h"

/* Times empty zones in a record that no reader sees. Signals must be held off. 0 if it cannot. */
INTERNAL uint32_t cost_of_zone_ps(struct anchor *anchor);

#endif
