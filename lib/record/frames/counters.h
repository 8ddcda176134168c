/* Values that a program watches over time. Any thread may set one. */
#ifndef LAPSE_RECORD_FRAMES_COUNTERS_H
#define LAPSE_RECORD_FRAMES_COUNTERS_H

#include "record/state/recorder.h"
#include "region/frame_codec.h"

/* Returns the offset of its record, or 0 without room. `name` may be NULL for want of that. */
INTERNAL uint32_t counters_set(struct recorder *recorder, struct name *name, double value);
/* Returns the values of the frame that ends. One that was not set in it keeps its last. Only one
 * set of frames can have the extremes. */
INTERNAL struct counter_values counters_close_frame(struct region_counter *counter,
                                                    bool has_extremes);

#endif
