/* The thread that advances the `tick` clock when `lapse run` is not there to do it. */
#ifndef LAPSE_RECORD_PROCESS_OWN_TICKER_H
#define LAPSE_RECORD_PROCESS_OWN_TICKER_H

#include "record/state/anchor.h"

/* Does nothing unless one is needed and none runs. May call malloc. */
INTERNAL void own_ticker_start(struct anchor *anchor);
/* Before this copy's code goes away. Another copy's next event starts a new one. */
INTERNAL void own_ticker_stop(struct anchor *anchor);

#endif
