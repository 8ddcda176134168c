/* Keeps the plans of large binaries from run to run, in the user's cache folder. */
#ifndef LAPSE_COUNT_CACHE_H
#define LAPSE_COUNT_CACHE_H

#include "count/instruction.h"
#include "count/plan.h"

/* A plan in a file, which the program maps too. */
struct plan_file {
    const struct plan *plan; /* or NULL */
    int descriptor;
};

/* Finds the plan for this ELF file, or makes it. */
struct plan_file cache_get_plan(int binary, struct decoder *decoder);
void plan_file_close(struct plan_file file);

#endif
