/* Values that a program watches over time. Any thread may set one. */
#ifndef LAPSE_RECORD_FRAMES_COUNTERS_H
#define LAPSE_RECORD_FRAMES_COUNTERS_H

#include "lapse.h"
#include "record/state/recorder.h"
#include "region/frame_codec.h"

/* Returns false without room. */
INTERNAL bool counters_set(struct recorder *recorder, lapse_site *site, double value);
/* Returns the values of the frame that ends. One that was not set in it keeps its last. */
INTERNAL struct counter_values counters_close_frame(struct region_counter *counter);

#endif
