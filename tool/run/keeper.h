/* A process that stays behind to advance the `tick` clock for those that outlive a run. */
#ifndef LAPSE_RUN_KEEPER_H
#define LAPSE_RUN_KEEPER_H

#include "run/survivors.h"
#include "run/ticker.h"

/* Returns at once. The keeper ends when the survivors have, and nothing records in the folder. */
void keeper_start(const struct run_folder *folder, struct ticker *ticker,
                  const struct survivors *survivors);

#endif
