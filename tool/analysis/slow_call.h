/* The figures of one kept slow call, and of the calls inside it. */
#ifndef LAPSE_ANALYSIS_SLOW_CALL_H
#define LAPSE_ANALYSIS_SLOW_CALL_H

#include "view/summary.h"

/* In the process's clock. Returns false if memory runs out; it must be freed either way. */
bool slow_call_summarise(struct summary *summary, const struct profile *profile,
                         const struct profile_process *process,
                         const struct profile_timeline *call);

#endif
