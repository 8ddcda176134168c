/* What makes a comparison doubtful. Each is a warning, or for the gate a reason to refuse. */
#ifndef LAPSE_SOURCE_DOUBTS_H
#define LAPSE_SOURCE_DOUBTS_H

#include "analysis/diff.h"
#include "analysis/evidence.h"
#include "cli/error.h"
#include "profile/measure.h"
#include "view/notices.h"

#include <limits.h>

/* Set `is_for_gate` and leave the rest zero. The notices must be freed. */
struct doubts {
    bool is_for_gate;
    notice_list notices;

    /* The first run, which all others must suit. Its path is empty until there is one. */
    char first_path[PATH_MAX];
    struct measure first_measure;
    uint32_t first_clock;
    struct run_end first_end;
    uint32_t most_unseen_before;
};

/* Each returns false if the comparison cannot go on. `path` is the run that it is about. */
bool doubts_add(struct doubts *doubts, const char *path, const char *code, const char *text,
                struct error *error);
/* Refuses a profile that shows another measure than the first run. */
bool doubts_check_measure(const struct doubts *doubts, const char *path,
                          const struct profile *profile, struct error *error);
/* Of the run whose processes are the profile's from `first` on. The side before comes first. */
bool doubts_check_run(struct doubts *doubts, const char *path, uint32_t side,
                      const struct profile *profile, uint32_t first, struct error *error);
/* After the last run has been added. */
bool doubts_check_repeats(struct doubts *doubts, const char *path, const struct diff *diff,
                          struct error *error);
/* The warnings that a profile has of its own, such as of dropped zones. */
bool doubts_add_warnings(struct doubts *doubts, const char *path, const struct profile *profile,
                         struct error *error);

#endif
