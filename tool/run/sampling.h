/* The sample engine: profiles any program as it is. */
#ifndef LAPSE_RUN_SAMPLING_H
#define LAPSE_RUN_SAMPLING_H

#include "run/run.h"

/* Unless the user chose this engine, it gives way to the first process that records zones. */
bool sampling_run(struct run *run, struct error *error);

#endif
