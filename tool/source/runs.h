/* Reads the two sides of a comparison. In a folder, each file is one repeated run. */
#ifndef LAPSE_SOURCE_RUNS_H
#define LAPSE_SOURCE_RUNS_H

#include "analysis/diff.h"
#include "cli/error.h"
#include "view/notices.h"

/* `notices` gets what makes the comparison doubtful. `event` is as for source_read_event. */
bool runs_read(struct diff *diff, const char *const sources[SIDES], const char *event,
               notice_list *notices, struct error *error);

#endif
