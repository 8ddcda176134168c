/* The counters that a report or a live view shows. */
#ifndef LAPSE_VIEW_COUNTERS_H
#define LAPSE_VIEW_COUNTERS_H

#include "profile/profile.h"

typedef ARRAY_OF(struct profile_counter) counter_list;

/* These replace the list, and return false if memory runs out. */
/* Of all processes: the extremes of each name, and its value in the last process that has it. */
INTERNAL bool counters_of_profile(counter_list *counters, const struct profile *profile);
/* `knows_all` is cleared if the frame has a counter that the process, as it was read, lacks. */
INTERNAL bool counters_of_frame(counter_list *counters, const struct profile_process *process,
                                const struct frame *frame, bool *knows_all);
/* Gives a frame's counters the extremes of the whole run. */
INTERNAL void counters_widen_to_run(counter_list *counters, const struct profile_process *process);

#endif
