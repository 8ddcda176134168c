/* Joins profiles through a temporary file, so that only one of them is in memory at a time. */
#ifndef LAPSE_ANALYSIS_MERGE_H
#define LAPSE_ANALYSIS_MERGE_H

#include "analysis/processes.h"

#include <stdio.h>

/* Zero is an empty one. */
struct merge {
    FILE *spool; /* a saved region for each snapshot, at its `place` */
    uint64_t spooled;
    ARRAY_OF(struct snapshot) snapshots;
    struct process_kind first;
    ARRAY_OF(char *) skipped;
};

/* `label` names the profile in errors. */
bool merge_add(struct merge *merge, const struct profile *profile, const char *label,
               struct error *error);
/* The result will carry a warning that this file is not in it. */
bool merge_skip(struct merge *merge, const char *path, struct error *error);
/* Leaves one snapshot for each process. */
bool merge_save(struct merge *merge, const char *path, struct error *error);
void merge_free(struct merge *merge);

#endif
