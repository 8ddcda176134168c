/* Makes the plan for one binary. */
#ifndef LAPSE_COUNT_PLANNER_H
#define LAPSE_COUNT_PLANNER_H

#include "count/instruction.h"
#include "count/plan.h"

#include <libelf.h>

/* Returns a plan to be freed, which lacks its checksum; or NULL without memory. */
struct plan *planner_make(Elf *binary, struct decoder *decoder);

#endif
