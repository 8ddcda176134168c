/* Reads the sides of a comparison. In a folder, each file is one repeated run. */
#ifndef LAPSE_SOURCE_RUNS_H
#define LAPSE_SOURCE_RUNS_H

#include "analysis/diff.h"
#include "analysis/typical.h"
#include "source/doubts.h"
#include "source/source.h"

bool runs_read(struct diff *diff, const char *const sources[SIDES], struct source_options options,
               struct doubts *doubts, struct error *error);
/* Reads one side into an empty profile, where its runs lie one after another with all measures. */
bool runs_read_together(struct profile *profile, run_starts *starts, const char *source,
                        uint32_t side, const char *event, struct doubts *doubts,
                        struct error *error);

#endif
