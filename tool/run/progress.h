/* Shows that a run goes on, at the terminal's right edge, out of the way of the program's output.
 */
#ifndef LAPSE_RUN_PROGRESS_H
#define LAPSE_RUN_PROGRESS_H

#include "os/compiler.h"

struct progress {
    const char *engine; /* NULL shows nothing */
    uint64_t start_ns;
    uint64_t shown_seconds;
};

void progress_update(struct progress *progress);
void progress_erase(const struct progress *progress);

#endif
