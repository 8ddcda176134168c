/* The zones engine: the library records in each process, and this gathers what they leave. */
#ifndef LAPSE_RUN_ZONES_H
#define LAPSE_RUN_ZONES_H

#include "run/run.h"

bool zones_run(struct run *run, struct error *error);

#endif
