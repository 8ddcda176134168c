/* A process's rank in a parallel job, from its launcher's variables. */
#ifndef LAPSE_RECORD_SETTINGS_RANK_H
#define LAPSE_RECORD_SETTINGS_RANK_H

#include "region/layout.h"

/* Leaves the launch alone if no launcher has set one. */
INTERNAL void rank_from_environment(struct launch *launch);

#endif
