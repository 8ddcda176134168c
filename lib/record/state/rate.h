/* Moments: the clock and the OS's time side by side. The clock's rate is derived from them. */
#ifndef LAPSE_RECORD_STATE_RATE_H
#define LAPSE_RECORD_STATE_RATE_H

#include "record/state/recorder.h"

/* For use during an event: zones in a supplied clock are then neither recorded nor warned of. */
INTERNAL struct region_moment rate_moment_now(const struct anchor *anchor);
INTERNAL void rate_store_moment(struct anchor *anchor, struct region_moment moment);
/* For a thread at its `rate_due_ticks`. `ticks` is the clock's time, and `now` the thread's. */
INTERNAL void rate_measure(struct recorder *recorder, uint64_t ticks, uint64_t now);
/* By the rate so far. For a clock that counts no time, it is 1. */
INTERNAL double rate_ns_in_tick(const struct anchor *anchor);

#endif
