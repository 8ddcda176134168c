/* What a Chrome trace has beside calls: messages, counters and frames. */
#ifndef LAPSE_FORMATS_CHROME_MARKS_H
#define LAPSE_FORMATS_CHROME_MARKS_H

#include "formats/chrome_events.h"

/* Call it for each process in turn, after its calls. `end` is where its last values go. */
void chrome_write_marks(struct chrome *chrome, const struct profile_process *process, uint64_t end);

#endif
