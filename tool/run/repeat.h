/* Runs a program again and again, and keeps each run's profile for `lapse diff`. */
#ifndef LAPSE_RUN_REPEAT_H
#define LAPSE_RUN_REPEAT_H

#include "run/run.h"

struct repeat {
    const char *folder;
    uint32_t warm_ups; /* runs that come first and are not kept */
    uint32_t runs;
};

/* Stands in for run_program, and leaves the last run in `run`. */
bool repeat_run(const struct repeat *repeat, struct run *run, struct error *error);

#endif
