/* Adds up calls that are known only in part: for some zones and edges, and for no call path. */
#ifndef LAPSE_VIEW_COUNTS_H
#define LAPSE_VIEW_COUNTS_H

#include "view/summary.h"

/* For a summary whose other figures are ready. It does nothing unless a thread has such calls. */
INTERNAL void counts_fill(struct summary *summary, uint32_t first, uint32_t count);
/* For an empty summary of the calls themselves. With no paths, each zone is a child of the root. */
INTERNAL void counts_show(struct summary *summary, uint32_t first, uint32_t count);

#endif
